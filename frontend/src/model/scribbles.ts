/** Points are pixels of the upright image, with (0, 0) the centre of the top-left one. */
export interface Stroke {
  kind: "hidden" | "face";
  width: number;
  points: number[][];
}

/** A stroke keeps a point for each half of its width, which is all that its shape needs. */
const STEP_IN_WIDTHS = 0.5;

/** The strokes on one photo, with undo. */
export class Scribbles {
  private readonly earlier: Stroke[][] = [];

  constructor(
    public strokes: Stroke[],
    private readonly size: { width: number; height: number },
  ) {}

  get canUndo(): boolean {
    return this.earlier.length > 0 || this.strokes.length > 0;
  }

  /** False, and no stroke, if the point is off the photo. */
  begin(kind: Stroke["kind"], width: number, x: number, y: number): boolean {
    const point = this.within(x, y);
    if (Math.hypot(point[0] - x, point[1] - y) > 1) return false;
    this.change([...this.strokes, { kind, width, points: [point] }]);
    return true;
  }

  extend(x: number, y: number): void {
    const stroke = this.strokes.at(-1);
    if (!stroke) return;
    const [lastX, lastY] = stroke.points.at(-1) as [number, number];
    const point = this.within(x, y);
    const step = Math.hypot(point[0] - lastX, point[1] - lastY);
    if (step >= STEP_IN_WIDTHS * stroke.width) stroke.points.push(point);
  }

  clear(): void {
    this.change([]);
  }

  /** Once this page's changes are undone, the strokes that it started with go one by one. */
  undo(): void {
    this.strokes = this.earlier.pop() ?? this.strokes.slice(0, -1);
  }

  private change(strokes: Stroke[]): void {
    this.earlier.push(this.strokes);
    this.strokes = strokes;
  }

  private within(x: number, y: number): [number, number] {
    const clamp = (value: number, side: number) =>
      Math.round(Math.min(Math.max(value, 0), side - 1) * 10) / 10;
    return [clamp(x, this.size.width), clamp(y, this.size.height)];
  }
}
