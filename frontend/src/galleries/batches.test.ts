import { expect, test } from "vitest";
import { inBatches } from "./batches";

const lengths = (sizes: number[]) => inBatches(sizes.map((size) => ({ size }))).map((each) => each.length);

test("many small files go fifty at a time", () => {
  expect(lengths(Array<number>(120).fill(0))).toEqual([50, 50, 20]);
});

test("a large file goes alone, and one over the limit takes no room", () => {
  expect(lengths([1e6, 99e6, 1e6, 5e9, 1e6])).toEqual([1, 1, 3]);
});
