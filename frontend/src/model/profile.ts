/** Which of iBUG's points a face in profile hides behind itself. */
import type { Spot } from "./mask";

// prettier-ignore
const RIGHT_SIDE = [0, 1, 2, 3, 4, 5, 6, 7, 17, 18, 19, 20, 21, 31, 32, 36, 37, 38, 39, 40, 41, 48, 49, 50, 58, 59, 60, 61, 67];
// prettier-ignore
const LEFT_SIDE = [9, 10, 11, 12, 13, 14, 15, 16, 22, 23, 24, 25, 26, 34, 35, 42, 43, 44, 45, 46, 47, 52, 53, 54, 55, 56, 63, 64, 65];
/** Of the mean face: between the ends of the jaw, and from their middle to the tip of the nose. */
const WIDTH_MM = 148;
const DEPTH_MM = 101;
const PROFILE_DEGREES = 68;

export function farSide(points: readonly Spot[]): number[] {
  const [right, left, root, tip, chin] = [0, 16, 27, 30, 8].map((index) => points[index]!) as [
    Spot,
    Spot,
    Spot,
    Spot,
    Spot,
  ];
  const across = ({ x, y }: Spot) => x * (chin.y - root.y) - y * (chin.x - root.x);
  const width = (across(left) - across(right)) / WIDTH_MM;
  const depth = (across(tip) - (across(left) + across(right)) / 2) / DEPTH_MM;
  const yaw = (Math.atan2(depth, width) * 180) / Math.PI;
  if (Math.abs(yaw) < PROFILE_DEGREES) return [];
  return yaw > 0 ? LEFT_SIDE : RIGHT_SIDE;
}
