/** Angles are in degrees, with the signs of docs/conventions.md. */
export interface Pose {
  yaw: number;
  pitch: number;
  roll: number;
}

export interface View extends Pose {
  camera_distance_m: number;
}

export type Surface = "textured" | "clay" | "wireframe";

export interface Look {
  surface: Surface;
  provenance: boolean;
  /** Whether the light also falls on the texture, which already holds the photo's light. */
  relight: boolean;
  /** Degrees to the viewer's right, and above them. */
  lightAzimuth: number;
  lightElevation: number;
}

/** Far enough, as for a passport photo, that perspective does not enlarge the nose. */
const PORTRAIT_DISTANCE_M = 1.5;

const turned = (yaw: number): View => ({ yaw, pitch: 0, roll: 0, camera_distance_m: PORTRAIT_DISTANCE_M });

/** A right profile shows the person's right cheek, so the nose points to the right of the picture. */
export const STANDARD_VIEWS = { frontal: turned(0), right: turned(90), left: turned(-90) };

export function describeView({ yaw, pitch, roll }: Pose, look: Look): string {
  const angles = `yaw ${Math.round(yaw)}, pitch ${Math.round(pitch)}, roll ${Math.round(roll)}`;
  return look.surface === "textured" && look.relight ? `${angles}, light added` : angles;
}
