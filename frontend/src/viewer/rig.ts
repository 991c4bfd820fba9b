import { MathUtils, OrthographicCamera, PerspectiveCamera, Spherical, Vector3 } from "three";
import { STANDARD_VIEWS, type Pose, type View } from "../model/view";

/** The shorter side of the picture spans this much at the face, which is about 0.19 m high. */
const FRAME_M = 0.22;
const DEPTH_M = 0.25;
const { degToRad, radToDeg } = MathUtils;

/**
 * The face stays still and the camera goes round it: yaw and pitch are then exactly an orbit.
 * OrbitControls move the orthographic `mount`, so they zoom without changing the perspective.
 */
export class Rig {
  readonly mount = new OrthographicCamera();
  readonly camera = new PerspectiveCamera();
  readonly target = new Vector3();
  private roll = 0;

  constructor() {
    this.mount.add(this.camera);
    this.setView(STANDARD_VIEWS.frontal);
  }

  get pose(): Pose {
    const orbit = new Spherical().setFromVector3(this.mount.position.clone().sub(this.target));
    return { yaw: -radToDeg(orbit.theta), pitch: radToDeg(orbit.phi) - 90, roll: this.roll };
  }

  setView(view: View): void {
    this.target.set(0, 0, 0);
    this.mount.zoom = 1;
    this.setPose(view, Math.max(view.camera_distance_m, DEPTH_M));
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
    const top = FRAME_M / 2 / Math.min(aspect, 1);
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
