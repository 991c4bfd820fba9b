import { Scribbles, type Stroke } from "../model/scribbles";
import { within } from "../ui/elements";

/** Thin enough to stay on the arm of a pair of glasses, and wide enough to sample its colour. */
const STROKES_ACROSS_FACE = 30;

/** Lets the pointer draw strokes on one source photo. */
export class Sketch {
  readonly scribbles: Scribbles;
  private readonly svg: SVGSVGElement;
  private readonly layer: SVGGElement;
  private pointer: number | null = null;

  constructor(
    private readonly part: HTMLElement,
    strokes: Stroke[],
    private readonly faceSize: number,
  ) {
    this.svg = within<SVGSVGElement>(part, ".sketch");
    this.layer = within<SVGGElement>(part, ".strokes");
    const { width, height } = this.svg.dataset;
    this.scribbles = new Scribbles(strokes, { width: Number(width), height: Number(height) });
    this.svg.addEventListener("pointerdown", (event) => this.begin(event));
    this.svg.addEventListener("pointermove", (event) => this.extend(event));
    this.svg.addEventListener("lostpointercapture", () => (this.pointer = null));
    within(part, ".undo").addEventListener("click", () => this.undo());
    within(part, ".clear").addEventListener("click", () => {
      this.scribbles.clear();
      this.draw();
    });
    this.draw();
  }

  undo(): void {
    this.pointer = null;
    this.scribbles.undo();
    this.draw();
  }

  private begin(event: PointerEvent): void {
    if (event.button !== 0 || this.pointer !== null) return;
    const kind = within<HTMLInputElement>(this.part, ".brush :checked").value as Stroke["kind"];
    const width = Math.max(1, Math.round(this.faceSize / STROKES_ACROSS_FACE));
    if (!this.scribbles.begin(kind, width, ...this.imagePoint(event))) return;
    this.pointer = event.pointerId;
    this.svg.setPointerCapture(event.pointerId);
    this.draw();
  }

  private extend(event: PointerEvent): void {
    if (event.pointerId !== this.pointer) return;
    this.scribbles.extend(...this.imagePoint(event));
    this.draw();
  }

  private imagePoint({ clientX, clientY }: PointerEvent): [number, number] {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.layer.getScreenCTM()!.inverse());
    return [x, y];
  }

  private draw(): void {
    const paths = this.scribbles.strokes.map(({ kind, width, points }) => {
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      path.setAttribute("class", `stroke-${kind}`);
      path.setAttribute("stroke-width", String(width));
      path.setAttribute("d", `M${points.join(" ")}h0`); // h0 makes a lone point a dot
      return path;
    });
    this.layer.replaceChildren(...paths);
    within<HTMLButtonElement>(this.part, ".undo").disabled = !this.scribbles.canUndo;
    within<HTMLButtonElement>(this.part, ".clear").disabled = paths.length === 0;
  }
}
