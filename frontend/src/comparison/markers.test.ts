import { expect, test } from "vitest";
import type { Marker } from "./host";
import { Markers } from "./markers";

const at = (x: number) => ({ x, y: x });
const pair = (number: number) => ({ number, questioned: at(1), reference: at(2), component: "nose" });

function watched(...pairs: Marker[]): [Markers, Marker[][]] {
  const heard: Marker[][] = [];
  return [new Markers(pairs, (changed) => heard.push(changed)), heard];
}

test("the host hears of a pair once it has both halves, in either order", () => {
  const [markers, heard] = watched();
  markers.place("reference", at(9));
  markers.place("reference", at(5));
  expect(heard).toEqual([]);
  markers.place("questioned", at(3));
  expect(heard).toEqual([[{ number: 1, questioned: at(3), reference: at(5) }]]);
});

test("a drag is one change, and keeps the host's own fields", () => {
  const [markers, heard] = watched(pair(1));
  for (const x of [3, 4, 5]) markers.move(1, "questioned", at(x));
  markers.settle();
  markers.settle();
  expect(heard).toEqual([[{ ...pair(1), questioned: at(5) }]]);
});

test("a removal renumbers nothing, and can be undone", () => {
  const [markers, heard] = watched(pair(1), pair(2), pair(3));
  markers.remove(1);
  markers.remove(3);
  expect([markers.all, markers.nextNumber]).toEqual([[pair(2)], 4]);
  markers.undo();
  expect(heard.at(-1)).toEqual([pair(2), pair(3)]);
});

test("the host's copy of what was saved interrupts no drag and no half pair", () => {
  const [markers] = watched(pair(1));
  markers.place("questioned", at(7));
  markers.move(1, "reference", at(8));
  markers.replace([pair(1)]);
  expect([markers.half?.number, markers.all[0]!.reference]).toEqual([2, at(8)]);
});

test("markers from elsewhere cannot be overwritten by an undo", () => {
  const [markers] = watched(pair(1));
  markers.remove(1);
  markers.replace([pair(5)]);
  expect(markers.canUndo).toBe(false);
});
