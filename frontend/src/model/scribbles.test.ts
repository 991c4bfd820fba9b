import { expect, test } from "vitest";
import { Scribbles } from "./scribbles";

const SIZE = { width: 100, height: 50 };

test("a stroke starts on the photo, stays on it, and skips points that add nothing", () => {
  const scribbles = new Scribbles([], SIZE);
  expect(scribbles.begin("hidden", 4, -20, 10)).toBe(false);
  scribbles.begin("hidden", 4, 10, 10);
  scribbles.extend(10.5, 10);
  scribbles.extend(300, 70);
  expect(scribbles.strokes.map((stroke) => stroke.points.flat())).toEqual([[10, 10, 99, 49]]);
});

test("undo takes back a clearing, a new stroke, and then a stroke from before", () => {
  const scribbles = new Scribbles([{ kind: "hidden", width: 4, points: [[1, 1]] }], SIZE);
  scribbles.begin("face", 4, 10, 10);
  scribbles.clear();
  const counts = [scribbles.strokes.length];
  while (scribbles.canUndo) {
    scribbles.undo();
    counts.push(scribbles.strokes.length);
  }
  expect(counts).toEqual([0, 2, 1, 0]);
});
