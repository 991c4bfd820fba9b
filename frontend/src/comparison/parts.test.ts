import { expect, test } from "vitest";
import { percentages } from "./parts";

test("shares add up to 100", () => {
  expect(percentages([0.334, 0.333, 0.333])).toEqual(["34%", "33%", "33%"]);
  expect(percentages([0.506, 0.247, 0.247, 0])).toEqual(["50%", "25%", "25%", "0%"]);
});
