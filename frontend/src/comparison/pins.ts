import { within } from "../ui/elements";
import type { Point } from "./host";
import type { Markers } from "./markers";
import { arrowStep, type Pane } from "./pane";

export interface PinEvents {
  isReadOnly(): boolean;
  onSelect(number: number): void;
  onChange(): void;
}

/** The markers on one pane. Each is a button, so that it can be reached and moved by keyboard. */
export class Pins {
  private readonly holder: HTMLElement;
  private readonly buttons = new Map<number, HTMLButtonElement>();

  constructor(
    private readonly pane: Pane,
    private readonly markers: Markers,
    private readonly events: PinEvents,
  ) {
    this.holder = within(pane.element, ".pins");
  }

  draw(areShown: boolean): void {
    const { markers, pane } = this;
    const shown = areShown ? markers.on(pane.side) : [];
    for (const [number, button] of this.buttons) {
      if (shown.some((each) => each.number === number)) continue;
      if (button === document.activeElement) pane.canvas.focus();
      button.remove();
      this.buttons.delete(number);
    }
    for (const { number, point } of shown) {
      const button = this.buttons.get(number) ?? this.add(number);
      const { x, y } = pane.placeOf(point);
      button.style.translate = `${x}px ${y}px`;
      button.title = `Marker ${number}: x ${point.x.toFixed(1)}, y ${point.y.toFixed(1)}`;
      button.ariaPressed = String(number === markers.selected);
      button.classList.toggle("half", number === markers.half?.number);
    }
  }

  private add(number: number): HTMLButtonElement {
    const button = Object.assign(document.createElement("button"), {
      type: "button",
      className: "marker-pin",
      ariaLabel: `Marker ${number} on the ${this.pane.side} photo`,
    });
    button.append(Object.assign(document.createElement("span"), { textContent: String(number) }));
    button.onclick = () => this.events.onSelect(number);
    button.onfocus = () => {
      this.events.onSelect(number);
      if (button.matches(":focus-visible")) this.pane.reveal(this.pointOf(number));
    };
    this.wireDragging(button, number);
    button.onkeydown = (event) => this.onKey(event, number);
    button.onkeyup =
      button.onblur =
      button.onlostpointercapture =
        () => {
          this.markers.settle();
          this.events.onChange();
        };
    this.holder.append(button);
    this.buttons.set(number, button);
    return button;
  }

  private wireDragging(button: HTMLButtonElement, number: number): void {
    // The marker keeps its place under the pointer, so that a click does not shift it.
    let grip: Point = { x: 0, y: 0 };
    button.onpointerdown = (event) => {
      if (event.button !== 0 || this.events.isReadOnly()) return;
      const [at, own] = [this.pane.screenPoint(event), this.pane.framing.toScreen(this.pointOf(number))];
      grip = { x: own.x - at.x, y: own.y - at.y };
      button.setPointerCapture(event.pointerId);
    };
    button.onpointermove = (event) => {
      if (!button.hasPointerCapture(event.pointerId)) return;
      const at = this.pane.screenPoint(event);
      this.moveTo(number, { x: at.x + grip.x, y: at.y + grip.y });
    };
  }

  private onKey(event: KeyboardEvent, number: number): void {
    if (this.events.isReadOnly()) return;
    const step = arrowStep(event, 1, 10);
    if (!step) return;
    event.preventDefault();
    const { x, y } = this.pane.framing.toScreen(this.pointOf(number));
    this.moveTo(number, { x: x + step.x, y: y + step.y });
    this.pane.reveal(this.pointOf(number));
  }

  private moveTo(number: number, screen: Point): void {
    const { framing, side } = this.pane;
    this.markers.move(number, side, framing.within(framing.toPhoto(screen)));
    this.events.onChange();
  }

  private pointOf(number: number): Point {
    return this.markers.on(this.pane.side).find((each) => each.number === number)!.point;
  }
}
