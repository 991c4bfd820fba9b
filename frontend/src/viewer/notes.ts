import type { Point } from "../model/view";
import { attempt, onSubmit, showProblem } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId, within } from "../ui/elements";
import { Kept, type Row } from "./kept";
import type { Pin } from "./picture";
import type { Spot, Viewer } from "./viewer";

const DRAG_PX = 5;
const AT_REST_MS = 150;
const WHERE: Record<string, string> = {
  observed: "Observed part",
  mirrored: "Mirrored part",
  inferred: "Inferred part",
};

interface Note extends Row {
  number: number;
  point: Point;
  text: string;
}

/** Notes pinned on the surface: their list, their pins, and the form that writes one. */
export class Notes {
  private readonly kept = new Kept<Note>("notes", (item, note) => this.fill(item, note));
  private readonly form = byId<HTMLFormElement>("note-form");
  private readonly text = within<HTMLTextAreaElement>(this.form, "textarea");
  private readonly pinning = byId("pin-note");
  private readonly layer: HTMLElement;
  private readonly spots = new WeakMap<Point, Spot>();
  private pins: [HTMLElement, Spot][] = [];
  /** The note in the form, or the point of a new one. */
  private draft: Note | Pick<Note, "point"> | null = null;
  private timer = 0;

  constructor(private readonly viewer: Viewer) {
    this.layer = within(viewer.canvas.parentElement!, ".viewer-pins");
    this.wirePinning();
    onSubmit(this.form, () => this.save());
    this.form.addEventListener("reset", () => this.edit(null));
    byId("show-pins").addEventListener("change", () => this.showPins());
    viewer.addEventListener("draw", () => this.place());
    this.kept.show();
    this.showPins();
  }

  /** Those that can be seen now. */
  get visible(): Pin[] {
    if (this.layer.hidden) return [];
    return this.kept.rows.flatMap(({ number, point }) => {
      const place = this.spotAt(point).place(true);
      return place ? [{ number, ...place }] : [];
    });
  }

  private wirePinning(): void {
    const { canvas } = this.viewer;
    const isOn = () => this.pinning.ariaPressed === "true";
    this.pinning.addEventListener("click", () => {
      this.aim(!isOn());
      if (isOn()) canvas.focus();
    });
    let [downX, downY] = [0, 0];
    canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => ([downX, downY] = [offsetX, offsetY]));
    canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (isOn() && Math.hypot(offsetX - downX, offsetY - downY) < DRAG_PX)
        this.pin(offsetX / canvas.clientWidth, offsetY / canvas.clientHeight);
    });
    canvas.addEventListener("keydown", (event) => {
      if (!isOn() || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") return this.pin(0.5, 0.5);
      this.aim(false);
      this.pinning.focus();
    });
  }

  private aim(isOn: boolean): void {
    this.pinning.ariaPressed = `${isOn}`;
    this.viewer.canvas.parentElement!.classList.toggle("aiming", isOn);
    byId("pin-help").hidden = !isOn;
  }

  private pin(x: number, y: number): void {
    const point = this.viewer.pick(x, y);
    showProblem(point ? "" : "That is beside the face. Choose a point on it.");
    if (!point) return;
    this.aim(false);
    // Words that were typed for a pin in the wrong place stay.
    this.edit({ point }, this.draft && !("id" in this.draft) ? this.text.value : "");
  }

  private edit(draft: typeof this.draft, text = ""): void {
    this.draft = draft;
    this.form.hidden = !draft;
    this.text.value = text;
    byId<HTMLInputElement>("show-pins").checked = byId<HTMLInputElement>("tab-notes").checked = true;
    if (draft) within(this.form, ".hint").textContent = WHERE[this.spotAt(draft.point).provenance]!;
    (draft ? this.text : this.pinning).focus();
    this.showPins();
  }

  private async save(): Promise<void> {
    const [draft, text] = [this.draft!, this.text.value];
    await ("id" in draft ? this.kept.change(draft, { text }) : this.kept.add({ ...draft, text }));
    this.kept.show();
    this.edit(null);
  }

  private fill(item: HTMLElement, note: Note): void {
    const spot = this.spotAt(note.point);
    within(item, ".note-pin").textContent = `${note.number}`;
    within(item, ".kept-text").textContent = note.text;
    within(item, ".hint").textContent = [WHERE[spot.provenance], note.author].filter(Boolean).join(" · ");
    within(item, ".kept-open").addEventListener("click", () => {
      if (!spot.place(true))
        this.viewer.setView({ ...this.viewer.camera, ...spot.facing, zoom: 1, centre: [0, 0, 0] });
      this.choose(note);
    });
    const [edit, remove] = [within(item, ".kept-edit"), within(item, ".kept-remove")];
    [edit.ariaLabel, remove.ariaLabel] = [`Edit note ${note.number}`, `Delete note ${note.number}`];
    edit.addEventListener("click", () => this.edit(note, note.text));
    const asked = { question: `Delete note ${note.number}?`, consequence: note.text, verb: "Delete" };
    remove.addEventListener("click", () =>
      attempt(async () => {
        if (await confirmed(asked)) await this.kept.remove(note).then(() => this.showPins());
      }),
    );
  }

  private choose(note: Note): void {
    byId<HTMLInputElement>("tab-notes").checked = true;
    for (const each of [...this.layer.children, ...this.kept.panel.querySelectorAll("li")] as HTMLElement[])
      each.classList.toggle("chosen", each.dataset.id === note.id);
    this.kept.panel.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  private showPins(): void {
    const pinFor = (point: Point, note?: Note): [HTMLElement, Spot] => {
      const pin = Object.assign(document.createElement("span"), {
        className: "note-pin",
        textContent: note?.number ?? "+",
      });
      if (note) {
        [pin.title, pin.dataset.id] = [note.text, note.id];
        pin.addEventListener("click", () => this.choose(note));
      }
      return [pin, this.spotAt(point)];
    };
    this.pins = this.kept.rows.map((note) => pinFor(note.point, note));
    if (this.draft && !("id" in this.draft)) this.pins.push(pinFor(this.draft.point));
    this.layer.replaceChildren(...this.pins.map(([pin]) => pin));
    this.layer.hidden = !byId<HTMLInputElement>("show-pins").checked;
    this.place();
  }

  private place(thorough = false): void {
    for (const [pin, spot] of this.pins) {
      const place = spot.place(thorough);
      pin.hidden = !place;
      if (place) Object.assign(pin.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
    }
    clearTimeout(this.timer);
    if (!thorough) this.timer = window.setTimeout(() => this.place(true), AT_REST_MS);
  }

  private spotAt(point: Point): Spot {
    if (!this.spots.has(point)) this.spots.set(point, this.viewer.spot(point));
    return this.spots.get(point)!;
  }
}
