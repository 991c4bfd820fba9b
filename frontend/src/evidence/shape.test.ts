import { expect, test } from "vitest";
import { clock, fitted, storedShape } from "./shape";

test("the stored shape is found again under a stretch and a turn", () => {
  expect(storedShape({ width: 576, height: 704 }, 2, 90)).toBeCloseTo(352 / 576);
  expect(storedShape({ width: 704, height: 576 }, 0.5, 180)).toBeCloseTo(704 / 288);
});

test("a turned picture fits the room by its other side", () => {
  expect(fitted(2, 0, { width: 400, height: 100 })).toEqual({ width: 200, height: 100 });
  expect(fitted(2, 270, { width: 400, height: 100 })).toEqual({ width: 100, height: 50 });
});

test("a time rounds into the next minute", () => {
  expect([clock(3723.04), clock(59.9996)]).toEqual(["1:02:03.040", "0:01:00.000"]);
});
