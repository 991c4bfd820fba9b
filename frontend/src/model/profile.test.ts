import { expect, test } from "vitest";
import { farSide } from "./profile";

/** Millimetres: the ends of the jaw, the chin, and the root and tip of the nose. */
const HEAD: Record<number, number[]> = {
  0: [-74, 25, -36],
  16: [74, 25, -36],
  8: [0, -83, 33],
  27: [0, 42, 42],
  30: [0, 0, 65],
};

function seen(yaw: number, roll = 0) {
  const [turn, tilt] = [(yaw * Math.PI) / 180, (roll * Math.PI) / 180];
  return Array.from({ length: 68 }, (_, index) => {
    const [x, y, z] = (HEAD[index] ?? [0, 0, 0]) as [number, number, number];
    const right = x * Math.cos(turn) + z * Math.sin(turn);
    return {
      x: right * Math.cos(tilt) - y * Math.sin(tilt),
      y: -right * Math.sin(tilt) - y * Math.cos(tilt),
    };
  });
}

test("a profile hides the far eye at any roll, and a three-quarter view nothing", () => {
  const eyes = (yaw: number, roll?: number) =>
    [36, 45].filter((eye) => farSide(seen(yaw, roll)).includes(eye));
  expect([eyes(0), eyes(50), eyes(-50, 180)]).toEqual([[], [], []]);
  expect([eyes(85), eyes(-85), eyes(100, 90)]).toEqual([[45], [36], [45]]);
});
