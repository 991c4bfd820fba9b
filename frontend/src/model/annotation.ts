import { sameMask, union, without, type Mask, type Spot } from "./mask";

export interface Point extends Spot {
  hidden: boolean;
  /** By a person. Otherwise it is where the model put it. */
  placed: boolean;
  sigma: number | null;
  by: string;
}

export interface Content {
  readonly points: readonly Point[];
  readonly mask: Mask;
}

export const samePoint = (a: Point, b: Point) =>
  a.x === b.x && a.y === b.y && a.hidden === b.hidden && a.placed === b.placed && a.sigma === b.sigma;

export const pointsThatDiffer = (a: Content, b: Content) =>
  a.points.flatMap((point, index) => (samePoint(point, b.points[index]!) ? [] : [index]));

export const sameContent = (a: Content, b: Content) =>
  sameMask(a.mask, b.mask) && pointsThatDiffer(a, b).length === 0;

export function withPoints(
  content: Content,
  indices: Iterable<number>,
  change: (point: Point, index: number) => Point,
): Content {
  const points = [...content.points];
  for (const index of indices) points[index] = change(points[index]!, index);
  return { ...content, points };
}

export function placedAt(point: Point, x: number, y: number): Point {
  const rounded = (value: number) => Math.round(value * 100) / 100;
  return { ...point, x: rounded(x), y: rounded(y), placed: true, sigma: null, by: "" };
}

const isTheModels = (point: Point) => !point.placed && !point.hidden;

/** Both edits of `base`, and the points on which they conflict, which are left as theirs. The server's rule. */
export function merge(base: Content, mine: Content, theirs: Content): [Content, number[]] {
  const conflicts: number[] = [];
  const { points } = withPoints(theirs, pointsThatDiffer(mine, base), (other, index) => {
    const [was, own] = [base.points[index]!, mine.points[index]!];
    if (samePoint(own, other)) return other;
    if (samePoint(other, was) || (isTheModels(was) && isTheModels(other))) return own;
    if (!(isTheModels(was) && isTheModels(own))) conflicts.push(index);
    return other;
  });
  const painted = union(theirs.mask, without(mine.mask, base.mask));
  return [{ points, mask: without(painted, without(base.mask, mine.mask)) }, conflicts];
}
