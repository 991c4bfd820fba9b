import type Konva from "konva";
import type { Spot } from "../model/mask";
import type { Drag, Tool } from "./pointer";
import { boxCorners, COLOURS, diamond, distance, label, line } from "./shapes";
import type { Stage } from "./stage";

export interface FoundFace extends Spot {
  size: number;
  number: number;
}

const SHORTEST_DRAG_PX = 8;
const ANCHORS = ["Eye", "Eye", "Chin"];

/** A box, by a drag or two clicks, and then three points in it. */
export class Marking implements Tool {
  onChange = () => {};
  /** Two corners of the box, the outer corners of the eyes, and the chin, as far as they are given. */
  private spots: Spot[] = [];

  constructor(
    private readonly stage: Stage,
    private readonly found: FoundFace[],
  ) {}

  /** 0 while the box is wanted, 1 to 3 for the points, and 4 once all are there. */
  get step(): number {
    return Math.max(this.spots.length - 1, 0);
  }

  get isEmpty(): boolean {
    return this.spots.length === 0;
  }

  get request() {
    const [a, b, ...points] = this.spots as [Spot, Spot, ...Spot[]];
    const size = Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, size, points: points.map(({ x, y }) => [x, y]) };
  }

  press(spot: Spot): Drag | undefined {
    if (this.isEmpty) return this.startBox(spot);
    const grabbed = this.spots.findLastIndex(
      (each) => distance(each, spot) * this.stage.zoom < SHORTEST_DRAG_PX,
    );
    if (grabbed < 0 && this.step > ANCHORS.length) return undefined;
    const index = grabbed < 0 ? this.spots.length : grabbed;
    if (grabbed < 0) this.add(spot);
    return { move: (to) => (this.spots[index] = index === 1 && grabbed < 0 ? this.spots[1]! : to) };
  }

  takeBack(): void {
    this.spots = this.step > 1 ? this.spots.slice(0, -1) : [];
    this.changed();
  }

  draw(cursor: Spot | null): Konva.Shape[] {
    const outline = (a: Spot, b: Spot, colour: string) =>
      line(boxCorners(this.stage.toScreen(a), this.stage.toScreen(b)), colour, true);
    const [first, second = cursor, ...points] = this.spots;
    return [
      ...this.found.flatMap(({ x, y, size, number }) => {
        const corner = { x: x - size / 2, y: y - size / 2 };
        const box = outline(corner, { x: x + size / 2, y: y + size / 2 }, COLOURS.model);
        return [...box, label(this.stage.toScreen(corner), `Face ${number}`, COLOURS.model)];
      }),
      ...(first && second ? outline(first, second, COLOURS.placed) : []),
      ...points.flatMap((point, index) => {
        const at = this.stage.toScreen(point);
        return [diamond(at, COLOURS.placed), label(at, ANCHORS[index]!)];
      }),
    ];
  }

  private startBox(from: Spot): Drag {
    let to = from;
    this.add(from);
    return {
      move: (spot) => (to = spot),
      end: () => distance(from, to) * this.stage.zoom >= SHORTEST_DRAG_PX && this.add(to),
    };
  }

  private add(spot: Spot): void {
    this.spots.push(spot);
    if (this.step === 1) this.stage.showSquare(this.request, 1.6 * this.request.size);
    this.changed();
  }

  private changed(): void {
    this.stage.redraw();
    this.onChange();
  }
}
