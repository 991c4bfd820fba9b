/** Pixels of the upright photo. (0, 0) is the centre of the top-left one. */
export interface Spot {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/**
 * The pixels, counted row after row, at which a hidden run starts and ends, in order.
 * It is exact at any size of photo, and small enough to keep a copy for each step of undo.
 */
export type Mask = readonly number[];

export function fromRuns(runs: readonly number[]): Mask {
  let edge = 0;
  return runs.map((run) => (edge += run));
}

export const toRuns = (mask: Mask) => mask.map((edge, index) => edge - (mask[index - 1] ?? 0));

export const sameMask = (a: Mask, b: Mask) =>
  a === b || (a.length === b.length && a.every((edge, index) => edge === b[index]));

function combine(a: Mask, b: Mask, keep: (inA: boolean, inB: boolean) => boolean): Mask {
  const result: number[] = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const edge = Math.min(a[i] ?? Infinity, b[j] ?? Infinity);
    while (a[i] === edge) i++;
    while (b[j] === edge) j++;
    if (keep(i % 2 === 1, j % 2 === 1) !== (result.length % 2 === 1)) result.push(edge);
  }
  return result;
}

export const union = (a: Mask, b: Mask) => combine(a, b, (inA, inB) => inA || inB);
export const without = (a: Mask, b: Mask) => combine(a, b, (inA, inB) => inA && !inB);

export const pixelCount = (mask: Mask) =>
  mask.reduce((sum, edge, index) => sum + (index % 2 ? edge : -edge), 0);

export function covers(mask: Mask, { x, y }: Spot, { width }: Size): boolean {
  if (x < -0.5 || x >= width - 0.5) return false;
  const pixel = Math.round(y) * width + Math.round(x);
  return mask.findLastIndex((edge) => edge <= pixel) % 2 === 0;
}

/** Each hidden stretch of one row, as its first column, its row and its length. */
export function* stretches(mask: Mask, { width }: Size): Generator<[number, number, number]> {
  for (let index = 0; index < mask.length; index += 2) {
    for (let pixel = mask[index]!; pixel < mask[index + 1]!;) {
      const length = Math.min(mask[index + 1]! - pixel, width - (pixel % width));
      yield [pixel % width, Math.floor(pixel / width), length];
      pixel += length;
    }
  }
}

/** The pixels whose centres lie between pairs of the crossings that each row has with a shape. */
function scan(top: number, bottom: number, size: Size, crossings: (y: number) => number[]): Mask {
  const edges: number[] = [];
  for (let y = Math.max(Math.ceil(top), 0); y <= Math.min(bottom, size.height - 1); y++) {
    const columns = crossings(y).map((x) => Math.min(Math.max(Math.ceil(x), 0), size.width));
    edges.push(...columns.sort((a, b) => a - b).map((x) => y * size.width + x));
  }
  return union(edges, []);
}

export function polygon(corners: Spot[], size: Size): Mask {
  const rows = corners.map((corner) => corner.y);
  return scan(Math.min(...rows), Math.max(...rows), size, (y) =>
    corners.flatMap((from, index) => {
      const to = corners[(index + 1) % corners.length]!;
      return from.y > y === to.y > y ? [] : [from.x + ((y - from.y) / (to.y - from.y)) * (to.x - from.x)];
    }),
  );
}

function disc({ x, y }: Spot, radius: number, size: Size): Mask {
  const round = scan(y - radius, y + radius, size, (row) => {
    const half = Math.sqrt(Math.max(radius ** 2 - (row - y) ** 2, 0));
    return [x - half, x + half];
  });
  // A brush of one pixel could otherwise fall between the centres.
  const underCursor = scan(Math.round(y), Math.round(y), size, () => [x - 0.5, x + 0.5]);
  return union(round, underCursor);
}

/** What a round brush of this width covers on its way from one spot to another. */
export function stroke(from: Spot, to: Spot, width: number, size: Size): Mask {
  const radius = width / 2;
  const ends = union(disc(from, radius, size), disc(to, radius, size));
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length === 0) return ends;
  const beside = ({ x, y }: Spot, side: number) => ({
    x: x + (side * radius * (to.y - from.y)) / length,
    y: y - (side * radius * (to.x - from.x)) / length,
  });
  return union(ends, polygon([beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)], size));
}
