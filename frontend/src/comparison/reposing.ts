import { api, withId } from "../api/client";
import { messageOf } from "../model/failures";
import { within } from "../ui/elements";
import type { Framing } from "./framing";
import { Drawing } from "./layers";
import { loadImage, part, percentages } from "./parts";

const POLL_MS = 500;
const DRAWING = "Reading the questioned photo's pose and light";

/** The reference's 3D face in the questioned photo's pose, light and sharpness. */
export class Reposing {
  isOn = false;
  private drawings: { plain: Drawing; tinted: Drawing } | null = null;
  private isBusy = false;

  constructor(
    private readonly pane: HTMLElement,
    private readonly examination: string,
    private readonly stages: [name: string, label: string][],
    private readonly questioned: Framing,
    private readonly onChange: () => void,
  ) {
    part(pane, "tint").onchange = onChange;
  }

  /** Null while the original is to be shown. */
  get layer(): Drawing | null {
    if (!this.isOn || !this.drawings) return null;
    return part<HTMLInputElement>(this.pane, "tint").checked ? this.drawings.tinted : this.drawings.plain;
  }

  turn(on: boolean): void {
    this.isOn = on;
    part(this.pane, "failure").hidden = true;
    // Each time, since either annotation may have been corrected in another tab.
    if (on && !this.isBusy) void this.make();
    this.show();
  }

  private show(): void {
    part(this.pane, "waiting").hidden = !(this.isOn && this.isBusy && !this.drawings);
    part(this.pane, "reposed").hidden = !this.layer;
    this.onChange();
  }

  private async make(): Promise<void> {
    this.isBusy = true;
    try {
      await this.fetch();
    } catch (error) {
      Object.assign(part(this.pane, "failure"), { textContent: messageOf(error), hidden: !this.isOn });
      [this.isOn, this.drawings] = [false, null];
    }
    this.isBusy = false;
    this.show();
  }

  private async fetch(): Promise<void> {
    const ask = async () =>
      (await api.POST("/api/examinations/{id}/reposed/", withId(this.examination))).data!;
    this.report(DRAWING);
    let reply = await ask();
    if (!reply.reposed) {
      this.drawings = null;
      this.show();
      await this.follow(reply.recovery);
      this.report(DRAWING);
      reply = await ask();
    }
    if (!reply.reposed) throw new Error("The reference's annotation changed during its recovery. Try again.");
    const { picture, tinted, box, shares, cautions, ...found } = reply.reposed;
    const drawing = async (address: string) => new Drawing(this.questioned, await loadImage(address), box);
    this.drawings = { plain: await drawing(picture), tinted: await drawing(tinted) };
    const angles = (["yaw", "pitch", "roll"] as const).map((name) => `${name} ${Math.round(found[name])}°`);
    part(this.pane, "conditions").textContent = [
      `At ${angles.join(", ")}`,
      `eyes ${Math.round(found.eye_distance_px)} px apart`,
      found.blur_px > 0 ? `blur ${found.blur_px.toFixed(1)} px` : "no blur",
    ].join(" · ");
    const names = ["observed", "mirrored", "inferred"] as const;
    percentages(names.map((name) => shares[name])).forEach(
      (words, index) => (within(this.pane, `[data-share="${names[index]}"]`).textContent = words),
    );
    part(this.pane, "cautions").textContent = cautions.join(" ");
  }

  /** Shows the stages of the reference's recovery, until it ends. */
  private async follow(recovery: string): Promise<void> {
    for (;;) {
      const { job } = (await api.GET("/api/recoveries/{id}/", withId(recovery))).data!;
      if (job.state === "done") return;
      if (job.state === "failed") throw new Error(`The reference could not be recovered. ${job.error}`);
      const done = this.stages.findIndex(([name]) => name === job.stage);
      const stage = this.stages[done]?.[1] ?? "Waiting for the worker";
      this.report(`Recovering the reference: ${stage.toLowerCase()}`, (done + 1) / (this.stages.length + 1));
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  private report(stage: string, share?: number): void {
    const waiting = part(this.pane, "waiting");
    within(waiting, "span").textContent = stage;
    if (share === undefined) within(waiting, "progress").removeAttribute("value");
    else within<HTMLProgressElement>(waiting, "progress").value = share;
  }
}
