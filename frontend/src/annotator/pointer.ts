import type Konva from "konva";
import type { Spot } from "../model/mask";
import { cross } from "./shapes";
import type { Stage } from "./stage";

export type Held = Pick<MouseEvent, "shiftKey" | "altKey">;

/** What follows a press, until the button is let go. */
export interface Drag {
  move?(spot: Spot): void;
  end?(): void;
}

export interface Tool {
  /** With no drag in return, dragging pans. */
  press(spot: Spot, held: Held): Drag | undefined;
  /** Its own marks. `cursor` is null while the pointer is elsewhere. */
  draw?(cursor: Spot | null): Konva.Shape[];
  doubleClick?(spot: Spot): void;
  /** An arrow key, as a step on the photo. False leaves it to move the cursor. */
  nudge?(step: Spot): boolean;
  finish?(): void;
  /** Drops what is half done. False if nothing was. */
  cancel?(): boolean;
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const CURSOR_STEP_PX = 6;
const WHEEL_PX_TO_DOUBLE = 350;

/** Turns the mouse, a pen, a finger or the arrow keys into a tool's presses, in image pixels. */
export class Pointer {
  cursor: Spot | null = null;
  /** Sees each press first, and returns true to keep it from the tool. */
  intercept: (spot: Spot) => boolean = () => false;
  onMove = () => {};
  private drag: Drag | undefined;
  private pressed: { id: number; at: Spot } | null = null;
  private byKeys = false;
  private spaceHeld = false;

  constructor(
    private readonly stage: Stage,
    public tool: Tool,
  ) {
    const { element } = stage;
    element.addEventListener("pointerdown", (event) => this.down(event));
    element.addEventListener("pointermove", (event) => this.move(event));
    element.addEventListener("lostpointercapture", () => this.up());
    element.addEventListener("pointerleave", () => this.setCursor(null));
    element.addEventListener("dblclick", (event) => this.tool.doubleClick?.(this.spotOf(event)));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    element.addEventListener("keydown", (event) => this.key(event));
    element.addEventListener("keyup", ({ key }) => key === " " && (this.spaceHeld = false));
    element.addEventListener("blur", () => (this.spaceHeld = false));
    stage.paint(() => [
      ...(this.tool.draw?.(this.cursor) ?? []),
      ...(this.byKeys && this.cursor ? cross(stage.toScreen(this.cursor), "white", 8, 0) : []),
    ]);
  }

  private onScreen({ clientX, clientY }: MouseEvent): Spot {
    const { left, top } = this.stage.element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private spotOf(event: MouseEvent): Spot {
    return this.stage.toImage(this.onScreen(event));
  }

  private down(event: PointerEvent): void {
    if (this.pressed) return;
    event.preventDefault();
    this.stage.element.focus({ preventScroll: true });
    this.stage.element.setPointerCapture(event.pointerId);
    this.pressed = { id: event.pointerId, at: this.onScreen(event) };
    if (event.button === 0 && !this.spaceHeld) this.drag = this.press(this.spotOf(event), event);
    this.setCursor(this.spotOf(event));
  }

  private press(spot: Spot, held: Held): Drag | undefined {
    return this.intercept(spot) ? {} : this.tool.press(spot, held);
  }

  private move(event: PointerEvent): void {
    if (this.pressed?.id === event.pointerId) {
      const [from, to] = [this.pressed.at, this.onScreen(event)];
      this.pressed.at = to;
      if (this.drag) this.drag.move?.(this.spotOf(event));
      else this.stage.panBy(to.x - from.x, to.y - from.y);
    }
    this.setCursor(this.spotOf(event));
  }

  private up(): void {
    this.drag?.end?.();
    [this.drag, this.pressed] = [undefined, null];
    this.stage.redraw();
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    // A trackpad's pinch comes as small steps with Ctrl held, and some browsers count in lines.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 3 : 1);
    this.stage.zoomTo(this.stage.zoom * 2 ** (-pixels / WHEEL_PX_TO_DOUBLE), this.spotOf(event));
  }

  private key(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (arrow) this.arrow(arrow, event);
    else if (event.key === " ") this.spaceHeld = true;
    else if (event.key !== "Enter") return;
    else if (this.byKeys && this.cursor) this.press(this.cursor, event)?.end?.();
    else this.tool.finish?.();
    event.preventDefault();
    this.stage.redraw();
  }

  private arrow([right, down]: [number, number], { shiftKey, altKey }: Held): void {
    const pixels = shiftKey ? 5 : altKey ? 0.2 : 1;
    const step = this.stage.direction(right * pixels, down * pixels);
    if (this.tool.nudge?.(step)) return this.setCursor(null);
    const { x, y } = this.cursor ?? this.stage.middle;
    const reach = CURSOR_STEP_PX / this.stage.zoom;
    this.setCursor({ x: x + step.x * reach, y: y + step.y * reach }, true);
    this.stage.reveal(this.cursor!);
  }

  private setCursor(cursor: Spot | null, byKeys = false): void {
    [this.cursor, this.byKeys] = [cursor, byKeys];
    this.stage.redraw();
    this.onMove();
  }
}
