/** Angles are in degrees, with the signs of docs/conventions.md. */
export interface Pose {
  yaw: number;
  pitch: number;
  roll: number;
}

export interface View extends Pose {
  camera_distance_m: number;
}

/** Millimetres in face space. */
export type Point = [x: number, y: number, z: number];

/** A view, as the user has zoomed and panned it. */
export interface Camera extends View {
  zoom: number;
  centre: Point;
}

export type Surface = "textured" | "model" | "clay" | "wireframe";

/** Its keys are those of a saved view in the API. */
export interface Look {
  surface: Surface;
  provenance: boolean;
  head: boolean;
  /** Whether the light also falls on the texture, which is otherwise evenly lit. */
  relight: boolean;
  shadows: boolean;
  /** Degrees to the viewer's right, and above them. */
  light_azimuth: number;
  light_elevation: number;
}

export const FIRST_LOOK: Look = {
  surface: "textured",
  provenance: true,
  head: true,
  relight: false,
  shadows: false,
  light_azimuth: -25,
  light_elevation: 25,
};

export const hasTexture = ({ surface }: Look) => surface === "textured" || surface === "model";
export const isLit = (look: Look) => look.relight || !hasTexture(look);

/** Far enough, as for a passport photo, that perspective does not enlarge the nose. */
const PORTRAIT_DISTANCE_M = 1.5;

const turned = (yaw: number): View => ({ yaw, pitch: 0, roll: 0, camera_distance_m: PORTRAIT_DISTANCE_M });

/** A right profile shows the person's right cheek, so the nose points to the right of the picture. */
export const STANDARD_VIEWS = { frontal: turned(0), right: turned(90), left: turned(-90) };

/** What is on show besides the recovered face as it is. */
export function additions(look: Look): string[] {
  return [look.surface === "model" && "model only", hasTexture(look) && look.relight && "light added"].filter(
    (words) => words !== false,
  );
}

export function describeView({ yaw, pitch, roll }: Pose, look: Look): string {
  const angles = Object.entries({ yaw, pitch, roll }).map(([name, angle]) => `${name} ${Math.round(angle)}`);
  return [...angles, ...additions(look)].join(", ");
}

/** What a colour of the provenance map mostly stands for. Mirrored skin lacks blue, and inferred skin red. */
export function provenanceOf(red: number, blue: number): "observed" | "mirrored" | "inferred" {
  const mirrored = (255 - blue) / 255;
  const inferred = (255 - red - 25 * mirrored) / 194;
  if (1 - mirrored - inferred >= Math.max(mirrored, inferred)) return "observed";
  return mirrored > inferred ? "mirrored" : "inferred";
}
