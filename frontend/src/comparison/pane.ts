import { within } from "../ui/elements";
import type { Framing, Link, Size } from "./framing";
import type { Point, Side } from "./host";
import type { Layer } from "./layers";

/** The questioned photo over the other picture: left of a line, or seen through. */
export interface Blend {
  kind: "wipe" | "overlay";
  layer: Layer;
  share: number;
}

export interface PaneEvents {
  onMove(): void;
  onResize(): void;
  /** A click, or Enter at the centre. */
  onPick(point: Point, byKeyboard: boolean): void;
}

const CENTRE: Point = { x: 0, y: 0 };
const ZOOM_STEP = Math.SQRT2;
const WHEEL_TO_DOUBLE = 300;
/** In CSS pixels: a hand that clicks may slip this far. */
const CLICK_SLIP = 4;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** The step on the screen that a key asks for, if it is an arrow. Steps are in CSS pixels. */
export function arrowStep(event: KeyboardEvent, plain: number, withShift: number): Point | null {
  const [way, length] = [ARROWS[event.key], (event.shiftKey ? withShift : plain) * devicePixelRatio];
  return way && !hasModifier(event) ? { x: way.x * length, y: way.y * length } : null;
}

export const hasModifier = (event: KeyboardEvent) => event.ctrlKey || event.metaKey || event.altKey;

/** One side of the bench: a picture that can be zoomed and moved. */
export class Pane {
  readonly canvas: HTMLCanvasElement;
  readonly stage: HTMLElement;

  constructor(
    readonly side: Side,
    readonly element: HTMLElement,
    public layer: Layer,
    private readonly link: Link,
    private readonly events: PaneEvents,
  ) {
    this.canvas = within<HTMLCanvasElement>(element, "canvas");
    this.stage = within(element, ".stage");
    new ResizeObserver(() => events.onResize()).observe(this.stage);
    this.wirePointer();
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    const factors = { in: () => ZOOM_STEP, out: () => 1 / ZOOM_STEP, true: () => 1 / this.framing.zoom };
    for (const [name, factor] of Object.entries(factors))
      within(element, `[data-zoom="${name}"]`).onclick = () => this.move(CENTRE, factor());
  }

  get framing(): Framing {
    return this.layer.framing;
  }

  /** In the display's own pixels. */
  get size(): Size {
    const { width, height } = this.stage.getBoundingClientRect();
    return { width: Math.floor(width * devicePixelRatio), height: Math.floor(height * devicePixelRatio) };
  }

  screenPoint({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.canvas.getBoundingClientRect();
    return {
      x: (clientX - left) * devicePixelRatio - (this.canvas.width >> 1),
      y: (clientY - top) * devicePixelRatio - (this.canvas.height >> 1),
    };
  }

  /** CSS pixels from the top-left corner, for a point of the photo. */
  placeOf(point: Point): Point {
    const { x, y } = this.framing.toScreen(point);
    return {
      x: (x + (this.canvas.width >> 1)) / devicePixelRatio,
      y: (y + (this.canvas.height >> 1)) / devicePixelRatio,
    };
  }

  /** Moves a point of the photo to the centre, unless it is in view. */
  reveal(point: Point): void {
    const [at, { width, height }] = [this.framing.toScreen(point), this.size];
    if (Math.abs(at.x) > width / 2 || Math.abs(at.y) > height / 2) this.move(at);
  }

  /** Whether all of it could be drawn yet. A `stamp` is part of the pixels, so that a saved copy has it. */
  draw(blend: Blend | null, stamp: string): boolean {
    const { width, height } = this.size;
    Object.assign(this.canvas, { width, height });
    // The browser would otherwise stretch it by a fraction of a pixel.
    this.canvas.style.width = `${width / devicePixelRatio}px`;
    this.canvas.style.height = `${height / devicePixelRatio}px`;
    const context = this.canvas.getContext("2d")!;
    const isWhole = [this.layer.draw(context), !blend || drawBlend(context, blend)].every(Boolean);
    if (stamp) drawStamp(context, stamp);
    const { zoom } = this.framing;
    within(this.element, "[data-zoom-shown]").textContent = `${(zoom * 100).toFixed(zoom < 0.1 ? 1 : 0)}%`;
    return isWhole;
  }

  private move(to: Point, factor?: number, about?: Point): void {
    this.link.move(this.framing, to, factor, about);
    this.events.onMove();
  }

  private wirePointer(): void {
    const { canvas } = this;
    let drag: { last: Point; hasMoved: boolean } | null = null;
    canvas.onpointerdown = (event) => {
      if (event.button > 1 || !event.isPrimary) return;
      drag = { last: this.screenPoint(event), hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag || !event.isPrimary) return;
      const at = this.screenPoint(event);
      const back = { x: drag.last.x - at.x, y: drag.last.y - at.y };
      if (!drag.hasMoved && Math.hypot(back.x, back.y) < CLICK_SLIP * devicePixelRatio) return;
      drag = { last: at, hasMoved: true };
      this.move(back);
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.hasMoved && event.button === 0)
        this.events.onPick(this.framing.toPhoto(drag.last), false);
    };
    canvas.onlostpointercapture = () => (drag = null);
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      this.move(CENTRE, 2 ** (-event.deltaY / WHEEL_TO_DOUBLE), this.screenPoint(event));
    };
    this.stage.addEventListener("wheel", onWheel, { passive: false });
  }

  private onKey(event: KeyboardEvent): void {
    if (hasModifier(event)) return;
    const step = arrowStep(event, 20, 2);
    if (step) this.move(step);
    else if (event.key === "+" || event.key === "=") this.move(CENTRE, ZOOM_STEP);
    else if (event.key === "-") this.move(CENTRE, 1 / ZOOM_STEP);
    else if (event.key === "1") this.move(CENTRE, 1 / this.framing.zoom);
    else if (event.key === "Enter" || event.key === " ") this.events.onPick(this.framing.centre, true);
    else return;
    event.preventDefault();
  }
}

function drawBlend(context: CanvasRenderingContext2D, { kind, layer, share }: Blend): boolean {
  const { width, height } = context.canvas;
  // Drawn apart, so that tiles that lie over one another are not seen through twice.
  const top = Object.assign(document.createElement("canvas"), { width, height });
  const isWhole = layer.draw(top.getContext("2d")!);
  const edge = kind === "wipe" ? Math.round(width * share) : width;
  context.save();
  if (kind === "wipe") {
    context.clearRect(0, 0, edge, height);
    context.fillStyle = "#ececec";
    context.fillRect(edge, 0, Math.ceil(devicePixelRatio), height);
  } else context.globalAlpha = share;
  if (edge > 0 && height > 0) context.drawImage(top, 0, 0, edge, height, 0, 0, edge, height);
  context.restore();
  return isWhole;
}

function drawStamp(context: CanvasRenderingContext2D, text: string): void {
  const [size, pad] = [12 * devicePixelRatio, 6 * devicePixelRatio];
  context.font = `600 ${size}px system-ui, sans-serif`;
  context.fillStyle = "#ffd24d";
  context.fillRect(0, 0, context.measureText(text).width + 2 * pad, size + 2 * pad);
  context.fillStyle = "#141414";
  context.textBaseline = "middle";
  context.fillText(text, pad, pad + size / 2);
}
