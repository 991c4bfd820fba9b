import { api } from "../api/client";
import { messageOf } from "../model/failures";
import { showProblem } from "../ui/actions";
import { byId } from "../ui/elements";
import { clock } from "./shape";

const UNTIMED_SECONDS = 0.04;
const LONGEST_PAUSE_MS = 1000;

/** Shows the frames that the server decodes. Of several that are asked for meanwhile, the last wins. */
export class Player {
  /** The frame on screen, which may lag behind the controls. */
  shown = -1;
  isPlaying = false;
  private wanted = 0;
  private isLoading = false;
  private seconds: number | undefined;
  private readonly picture = byId<HTMLImageElement>("frame");
  private readonly scrub = byId<HTMLInputElement>("scrub");
  private readonly number = byId<HTMLInputElement>("frame-number");
  readonly last = Number(this.scrub.max);

  constructor(
    private readonly videoId: string,
    private readonly onShown: () => void,
  ) {
    this.scrub.addEventListener("input", () => this.goTo(this.scrub.valueAsNumber));
    this.number.addEventListener("change", () => this.goTo(this.number.valueAsNumber));
  }

  goTo(frame: number): void {
    this.setPlaying(false);
    this.ask(frame);
  }

  step(frames: number): void {
    this.goTo(this.wanted + frames);
  }

  togglePlay(): void {
    this.setPlaying(!this.isPlaying);
    if (this.isPlaying) this.ask(this.wanted === this.last ? 0 : this.wanted + 1);
    else this.onShown();
  }

  private setPlaying(isPlaying: boolean): void {
    this.isPlaying = isPlaying;
    byId("play").ariaPressed = String(isPlaying);
  }

  private ask(frame: number): void {
    this.wanted = Math.min(Math.max(Math.round(frame) || 0, 0), this.last);
    this.scrub.value = this.number.value = String(this.wanted);
    if (!this.isLoading) void this.catchUp();
  }

  private async catchUp(): Promise<void> {
    this.isLoading = true;
    byId("player").ariaBusy = "true";
    try {
      while (this.shown !== this.wanted) {
        await this.show(this.wanted);
        if (this.shown === this.last) this.setPlaying(false);
        this.onShown();
        if (this.isPlaying && this.shown === this.wanted) this.ask(this.shown + 1);
      }
    } catch (error) {
      showProblem(messageOf(error));
      this.goTo(this.shown);
    }
    this.isLoading = false;
    byId("player").ariaBusy = "false";
  }

  private async show(number: number): Promise<void> {
    const began = performance.now();
    const params = { path: { id: this.videoId, number } };
    const { data, response } = await api.GET("/api/exhibits/{id}/frames/{number}/", {
      params,
      parseAs: "blob",
    });
    const header = response.headers.get("X-Frame-Seconds");
    const seconds = header === null ? undefined : Number(header);
    if (this.isPlaying) {
      const gap = seconds === undefined ? UNTIMED_SECONDS : seconds - (this.seconds ?? seconds);
      const wait = Math.min(1000 * gap, LONGEST_PAUSE_MS) - (performance.now() - began);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
    const earlier = this.picture.src;
    this.picture.src = URL.createObjectURL(data!);
    await this.picture.decode();
    URL.revokeObjectURL(earlier);
    [this.shown, this.seconds] = [number, seconds];
    // A recording may change its size midway.
    byId("boxes").setAttribute("viewBox", `0 0 ${response.headers.get("X-Frame-Size")}`);
    this.picture.alt = `Frame ${number}`;
    byId("frame-time").textContent = seconds === undefined ? "The file holds no times" : clock(seconds);
  }
}
