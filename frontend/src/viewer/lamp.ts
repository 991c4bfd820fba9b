import {
  DepthTexture,
  DoubleSide,
  MathUtils,
  Matrix4,
  MeshBasicMaterial,
  OrthographicCamera,
  Vector3,
  WebGLRenderTarget,
  type Camera,
  type Scene,
  type WebGLRenderer,
} from "three";
import { isLit, type Look } from "../model/view";

const MAP_PX = 1024;
const REACH_M = 0.28;

/** A distant light that stays where the viewer put it while the face turns, and the shadows that it casts. */
export class Lamp {
  private readonly depths = new WebGLRenderTarget(MAP_PX, MAP_PX, {
    depthTexture: new DepthTexture(MAP_PX, MAP_PX),
  });
  private readonly eye = new OrthographicCamera(-REACH_M, REACH_M, REACH_M, -REACH_M, 0, 2 * REACH_M);
  private readonly bare = new MeshBasicMaterial({ colorWrite: false, side: DoubleSide });

  readonly uniforms = {
    light: { value: new Vector3() },
    shadowed: { value: false },
    toLamp: { value: new Matrix4() },
    nearestToLamp: { value: this.depths.depthTexture },
  };

  show(look: Look): void {
    const polar = MathUtils.degToRad(90 - look.light_elevation);
    this.uniforms.light.value.setFromSphericalCoords(1, polar, MathUtils.degToRad(look.light_azimuth));
    this.uniforms.shadowed.value = look.shadows && isLit(look);
  }

  /** Finds what the light reaches first. Call it before each drawing through `camera`. */
  cast(renderer: WebGLRenderer, scene: Scene, camera: Camera): void {
    const { eye, uniforms } = this;
    if (!uniforms.shadowed.value) return;
    eye.position.copy(uniforms.light.value).transformDirection(camera.matrixWorld).multiplyScalar(REACH_M);
    eye.lookAt(0, 0, 0);
    scene.overrideMaterial = this.bare;
    renderer.setRenderTarget(this.depths);
    renderer.render(scene, eye);
    renderer.setRenderTarget(null);
    scene.overrideMaterial = null;
    uniforms.toLamp.value.multiplyMatrices(eye.projectionMatrix, eye.matrixWorldInverse);
  }
}
