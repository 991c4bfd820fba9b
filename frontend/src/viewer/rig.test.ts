import { Euler, MathUtils, Vector3 } from "three";
import { expect, test } from "vitest";
import { STANDARD_VIEWS, type View } from "../model/view";
import { Rig } from "./rig";

const NOSE = new Vector3(0, 0, 0.08);

function rigAt(view: Partial<View>, aspect = 1): Rig {
  const rig = new Rig();
  rig.setView({ ...STANDARD_VIEWS.frontal, ...view });
  rig.frame(aspect);
  return rig;
}

const onScreen = (point: Vector3, rig: Rig) => point.clone().project(rig.camera);

test("positive yaw turns the nose right, and positive pitch lifts it", () => {
  expect(onScreen(NOSE, rigAt({ yaw: 30 })).x).toBeGreaterThan(0.2);
  expect(onScreen(NOSE, rigAt({ pitch: 30 })).y).toBeGreaterThan(0.2);
});

test("positive roll turns the face anticlockwise", () => {
  expect(onScreen(new Vector3(0, 0.08, 0), rigAt({ roll: 30 })).x).toBeLessThan(-0.2);
});

test("orbiting the camera shows what rotating the face would", () => {
  const [yaw, pitch, roll] = [50, -20, 35];
  const point = new Vector3(0.03, -0.05, 0.06);
  const rotation = new Euler(
    MathUtils.degToRad(-pitch),
    MathUtils.degToRad(yaw),
    MathUtils.degToRad(roll),
    "ZXY",
  );
  const expected = onScreen(point.clone().applyEuler(rotation), rigAt({}));
  expect(onScreen(point, rigAt({ yaw, pitch, roll })).distanceTo(expected)).toBeLessThan(1e-9);
});

test("the pose reads back as it was set", () => {
  const { yaw, pitch, roll } = rigAt({ yaw: -120, pitch: 15, roll: 7 }).pose;
  expect([yaw, pitch, roll].map(Math.round)).toEqual([-120, 15, 7]);
});

test.each([0.3, 5])("the face keeps its size from %f m, and fits a narrow screen", (camera_distance_m) => {
  const cheek = new Vector3(0.055, 0, 0);
  expect(onScreen(cheek, rigAt({ camera_distance_m }, 0.5)).x).toBeCloseTo(0.5);
});

test("panning slides the face across the screen, however it is turned", () => {
  const rig = rigAt({ yaw: 50, pitch: -20, roll: 35 });
  rig.pan(0.1, -0.05);
  rig.frame(1);
  const { x, y } = onScreen(new Vector3(), rig);
  expect([x, y]).toEqual([expect.closeTo(0.2), expect.closeTo(-0.1)]);
});

test("another rig that is given the state shows the same picture", () => {
  const leader = rigAt({ yaw: -70, pitch: 10, roll: 20, camera_distance_m: 0.6 });
  leader.mount.zoom = 3;
  leader.pan(0.2, 0.1);
  leader.frame(1);
  expect(onScreen(NOSE, rigAt(leader.state)).distanceTo(onScreen(NOSE, leader))).toBeLessThan(1e-9);
});
