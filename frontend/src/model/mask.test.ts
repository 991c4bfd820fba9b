import { expect, test } from "vitest";
import { covers, fromRuns, pixelCount, polygon, stretches, stroke, toRuns, union, without } from "./mask";

const SIZE = { width: 20, height: 12 };
const PIXELS = Array.from({ length: 240 }, (_, index) => ({ x: index % 20, y: Math.floor(index / 20) }));

test("a stroke covers the pixels within its radius, and none wraps round the photo's edge", () => {
  const [from, to] = [
    { x: 3.3, y: -1.2 },
    { x: 21.1, y: 8.4 },
  ];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const mask = stroke(from, to, 5, SIZE);
  for (const { x, y } of PIXELS) {
    const along = Math.min(Math.max(((x - from.x) * dx + (y - from.y) * dy) / (dx ** 2 + dy ** 2), 0), 1);
    const away = Math.hypot(x - from.x - along * dx, y - from.y - along * dy);
    expect(covers(mask, { x, y }, SIZE), `${x}, ${y}`).toBe(away < 2.5);
  }
});

test("the finest brush takes the one pixel under it", () => {
  const spot = { x: 4.45, y: 6.55 };
  expect([...stretches(stroke(spot, spot, 1, SIZE), SIZE)]).toEqual([[4, 7, 1]]);
});

test("a polygon may be concave, and may leave the photo", () => {
  const corners = [-5, -5, 30, -5, 30, 1.5, 2.5, 1.5, 2.5, 3.5, -5, 3.5];
  const mask = polygon(
    [0, 2, 4, 6, 8, 10].map((at) => ({ x: corners[at]!, y: corners[at + 1]! })),
    SIZE,
  );
  expect(toRuns(mask)).toEqual([0, 43, 17, 3]);
  expect([...stretches(mask, SIZE)].map(([, , length]) => length)).toEqual([20, 20, 3, 3]);
});

test("areas add and subtract, and touching runs become one", () => {
  const [a, b] = [fromRuns([2, 3, 5, 2]), fromRuns([5, 6])];
  expect(toRuns(union(a, b))).toEqual([2, 10]);
  expect(toRuns(without(a, b))).toEqual([2, 3, 6, 1]);
  expect(pixelCount(a)).toBe(5);
});
