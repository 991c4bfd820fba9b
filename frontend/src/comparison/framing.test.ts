import { expect, test } from "vitest";
import { Framing, Link } from "./framing";
import type { Point } from "./host";

const PANE = { width: 480, height: 600 };
const near = ({ x, y }: Point) => ({ x: expect.closeTo(x) as number, y: expect.closeTo(y) as number });

function opened(size: number, roll = 0): Framing {
  const framing = new Framing({ width: 2000, height: 1000 }, { x: 700, y: 400, size, roll });
  framing.showFace(PANE);
  return framing;
}

test("a small face and a large one open at one size, in the middle", () => {
  const [small, large] = [opened(30), opened(600)];
  expect(small.toScreen({ x: 715, y: 400 })).toEqual(near(large.toScreen({ x: 1000, y: 400 })));
  expect(small.toScreen({ x: 700, y: 400 })).toEqual(near({ x: 0, y: 0 }));
});

test("a face on its side is stood up, and a tilted one is left alone", () => {
  // Turned anticlockwise, the top of the head points left.
  expect(opened(300, 90).toScreen({ x: 690, y: 400 })).toEqual(near({ x: 0, y: -10 }));
  expect(opened(300, -95).toScreen({ x: 710, y: 400 })).toEqual(near({ x: 0, y: -10 }));
  expect([40, -50, 350, 180].map((roll) => opened(300, roll).quarters)).toEqual([0, 0, 0, 2]);
});

test("a linked zoom keeps what is under the pointer in both photos", () => {
  const [both, pointer] = [[opened(30), opened(600, 90)], { x: 120, y: -45 }];
  const before = both.map((each) => each.toPhoto(pointer));
  new Link(both).move(both[0]!, { x: 0, y: 0 }, 3, pointer);
  expect(both.map((each) => each.toPhoto(pointer))).toEqual(before.map(near));
  expect(both.map((each) => each.zoom)).toEqual([30, 1.5]);
});

test("unlinked, the other photo stays where it is", () => {
  const [moved, other] = [opened(300), opened(300)];
  const link = Object.assign(new Link([moved, other]), { isOn: false });
  link.move(moved, { x: 50, y: 0 }, 2);
  expect([moved.centre.x, moved.zoom, other.centre.x, other.zoom]).toEqual([750, 2, 700, 1]);
});

test("a photo cannot be dragged out of view or zoomed to nothing", () => {
  const framing = opened(300);
  new Link([framing]).move(framing, { x: 1e6, y: 0 }, 1e-9);
  expect(framing.centre).toEqual({ x: 1999.5, y: 400 });
  expect(framing.zoom * 2000).toBeCloseTo(64);
});

test("aligning lays the markers over their twins", () => {
  const framing = opened(300, 90);
  const points = [
    { x: 100, y: 200 },
    { x: 100, y: 150 },
  ];
  const targets = [
    { x: -40, y: 30 },
    { x: 160, y: 30 },
  ];
  framing.alignTo(points, targets);
  expect(points.map((each) => framing.toScreen(each))).toEqual(targets.map(near));
});
