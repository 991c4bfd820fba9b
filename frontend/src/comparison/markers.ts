import type { Marker, Point, Side } from "./host";

type Half = { number: number } & Partial<Record<Side, Point>>;

const places = (pairs: Marker[]) =>
  pairs.flatMap(({ number, questioned: q, reference: r }) => [number, q.x, q.y, r.x, r.y]).join();

/** The pairs of markers, and the one half that may be waiting for its twin. */
export class Markers {
  selected: number | null = null;
  half: Half | null = null;
  private pairs: Marker[];
  /** As the host last heard of them. */
  private settled: Marker[];
  private readonly earlier: Marker[][] = [];
  private highest = 0;

  constructor(
    pairs: Marker[],
    private readonly onChange: (pairs: Marker[]) => void,
  ) {
    this.pairs = this.settled = pairs;
  }

  get all(): readonly Marker[] {
    return this.pairs;
  }

  get canUndo(): boolean {
    return this.half !== null || this.earlier.length > 0;
  }

  /** Notes cite markers by number, so the number of one just removed goes to no other. */
  get nextNumber(): number {
    return this.half?.number ?? 1 + Math.max(this.highest, ...this.pairs.map(({ number }) => number));
  }

  on(side: Side): { number: number; point: Point }[] {
    return [...this.pairs, ...(this.half ? [this.half] : [])].flatMap(({ number, [side]: point }) =>
      point ? [{ number, point }] : [],
    );
  }

  /** The host's copy of what was just saved interrupts nothing. */
  replace(pairs: Marker[]): void {
    if (places(pairs) === places(this.settled)) {
      if (this.pairs === this.settled) this.pairs = this.settled = pairs;
      return;
    }
    this.pairs = this.settled = pairs;
    this.earlier.length = 0;
    this.half = null;
    this.forgetSelection();
  }

  /** A second click on the same picture moves the half; one on the other picture completes the pair. */
  place(side: Side, point: Point): void {
    const { number, questioned, reference } = (this.half = {
      ...this.half,
      number: this.nextNumber,
      [side]: point,
    });
    this.selected = number;
    if (!questioned || !reference) return;
    this.half = null;
    this.pairs = [...this.pairs, { number, questioned, reference }];
    this.settle();
  }

  /** The host hears of it at `settle`, so that a drag is one change. */
  move(number: number, side: Side, point: Point): void {
    if (this.half?.number === number) this.half = { number, [side]: point };
    else this.pairs = this.pairs.map((pair) => (pair.number === number ? { ...pair, [side]: point } : pair));
  }

  remove(number: number): void {
    if (this.half?.number === number) this.half = null;
    else this.pairs = this.pairs.filter((pair) => pair.number !== number);
    this.forgetSelection();
    this.settle();
  }

  settle(): void {
    if (this.pairs === this.settled) return;
    this.highest = Math.max(this.highest, ...this.settled.map(({ number }) => number));
    this.earlier.push(this.settled);
    this.onChange((this.settled = this.pairs));
  }

  undo(): void {
    if (this.half) this.half = null;
    else if (this.earlier.length > 0) this.onChange((this.pairs = this.settled = this.earlier.pop()!));
    this.forgetSelection();
  }

  private forgetSelection(): void {
    if (!this.pairs.some(({ number }) => number === this.selected)) this.selected = null;
  }
}
