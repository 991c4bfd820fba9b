import { MathUtils, OrthographicCamera, PerspectiveCamera, Spherical, Vector3 } from "three";
import { STANDARD_VIEWS, type Camera, type Point, type Pose, type View } from "../model/view";

/** The shorter side of the picture spans this much at the face, which is about 0.19 m high. */
const FRAME_M = 0.22;
const FRAME_WITH_HEAD_M = 0.33;
const DEPTH_M = 0.4;
const NEAREST_M = 0.25;
export const FARTHEST_TARGET_M = 0.17;
export const METRES_PER_MM = 0.001;
const { degToRad, radToDeg } = MathUtils;

/**
 * The face stays still and the camera goes round it: yaw and pitch are then exactly an orbit.
 * OrbitControls move the orthographic `mount`, so they zoom without changing the perspective.
 */
export class Rig {
  readonly mount = new OrthographicCamera();
  readonly camera = new PerspectiveCamera();
  readonly target = new Vector3();
  hasHead = false;
  private roll = 0;

  constructor() {
    this.mount.add(this.camera);
    this.setView(STANDARD_VIEWS.frontal);
  }

  get pose(): Pose {
    const orbit = new Spherical().setFromVector3(this.mount.position.clone().sub(this.target));
    return { yaw: -radToDeg(orbit.theta), pitch: radToDeg(orbit.phi) - 90, roll: this.roll };
  }

  get state(): Camera {
    const centre = this.target.toArray().map((metres) => metres / METRES_PER_MM) as Point;
    return { ...this.pose, camera_distance_m: this.distance, zoom: this.mount.zoom, centre };
  }

  setView({ zoom = 1, centre = [0, 0, 0], ...view }: View & Partial<Camera>): void {
    this.target.fromArray(centre).multiplyScalar(METRES_PER_MM);
    this.mount.zoom = zoom;
    this.setPose(view, Math.max(view.camera_distance_m, NEAREST_M));
  }

  /** Slides the face right and up, by these shares of the frame. */
  pan(right: number, up: number): void {
    const { pose, distance, camera } = this;
    const move = new Vector3(right, up, 0)
      .applyQuaternion(camera.quaternion)
      .applyQuaternion(this.mount.quaternion);
    this.target.addScaledVector(move, -FRAME_M / this.mount.zoom).clampLength(0, FARTHEST_TARGET_M);
    this.setPose(pose, distance);
  }

  setPose({ yaw, pitch, roll }: Pose, distance = this.distance): void {
    const polar = degToRad(90 + MathUtils.clamp(pitch, -89, 89));
    this.mount.position.setFromSphericalCoords(distance, polar, degToRad(-yaw)).add(this.target);
    this.mount.lookAt(this.target);
    this.roll = roll;
  }

  /** Brings `camera` up to date, for a picture of this width over height. */
  frame(aspect: number): void {
    const { camera, mount, distance } = this;
    const top = (this.hasHead ? FRAME_WITH_HEAD_M : FRAME_M) / 2 / Math.min(aspect, 1);
    Object.assign(mount, { top, bottom: -top, right: top * aspect, left: -top * aspect });
    camera.aspect = aspect;
    camera.zoom = mount.zoom;
    camera.fov = 2 * radToDeg(Math.atan(top / distance));
    camera.near = Math.max(distance - DEPTH_M, 0.01);
    camera.far = distance + DEPTH_M;
    camera.rotation.z = -degToRad(this.roll);
    camera.updateProjectionMatrix();
    mount.updateProjectionMatrix();
    mount.updateMatrixWorld();
  }

  private get distance(): number {
    return this.mount.position.distanceTo(this.target);
  }
}
