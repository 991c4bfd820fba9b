import { MathUtils, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { messageOf } from "../model/failures";
import type { Look, Pose, View } from "../model/view";
import { Face } from "./face";
import { Rig } from "./rig";

const BACKGROUND = 0x141414;
const MIN_ZOOM = 0.5;
const MAX_ZOOM = 12;
const KEY_DEGREES = 5;
const KEY_ZOOM = 1.2;

/** A recovered face on a canvas. It draws only when something changes. */
export class Viewer {
  onPose: (pose: Pose) => void = () => {};
  private readonly rig = new Rig();
  private drawIsDue = false;

  static async open(canvas: HTMLCanvasElement, address: string): Promise<Viewer> {
    const context = canvas.getContext("webgl2", { antialias: true });
    if (!context) throw new Error("This browser has WebGL turned off, so here is a still picture instead.");
    const face = await Face.load(address).catch((error: unknown) => {
      throw new Error(`The 3D face could not be loaded (${messageOf(error)}). Reload the page to try again.`);
    });
    return new Viewer(new WebGLRenderer({ canvas, context }), face);
  }

  private constructor(
    private readonly renderer: WebGLRenderer,
    private readonly face: Face,
  ) {
    const canvas = renderer.domElement;
    const controls = new OrbitControls(this.rig.mount, canvas);
    Object.assign(controls, { target: this.rig.target, minZoom: MIN_ZOOM, maxZoom: MAX_ZOOM });
    Object.assign(controls, { rotateSpeed: 0.5, maxTargetRadius: 0.12 });
    controls.addEventListener("change", () => this.moved());
    canvas.addEventListener("keydown", (event) => this.press(event));
    canvas.addEventListener("webglcontextrestored", () => this.requestDraw());
    new ResizeObserver(() => this.requestDraw()).observe(canvas);
  }

  get pose(): Pose {
    return this.rig.pose;
  }

  turn(change: Partial<Pose>): void {
    this.rig.setPose({ ...this.pose, ...change });
    this.moved();
  }

  /** Also undoes any zooming and panning. */
  setView(view: View): void {
    this.rig.setView(view);
    this.moved();
  }

  setLook(look: Look): void {
    this.face.show(look);
    this.requestDraw();
  }

  /** The present view, `height` pixels high whatever the size of the window. */
  capture(height: number): HTMLCanvasElement {
    const canvas = this.renderer.domElement;
    const copy = document.createElement("canvas");
    copy.height = height;
    copy.width = Math.round((height * canvas.clientWidth) / canvas.clientHeight);
    this.draw(copy.width, copy.height);
    copy.getContext("2d")!.drawImage(canvas, 0, 0);
    this.requestDraw();
    return copy;
  }

  private press(event: KeyboardEvent): void {
    const { yaw, pitch } = this.pose;
    const action = {
      ArrowLeft: () => this.turn({ yaw: yaw - KEY_DEGREES }),
      ArrowRight: () => this.turn({ yaw: yaw + KEY_DEGREES }),
      ArrowUp: () => this.turn({ pitch: pitch + KEY_DEGREES }),
      ArrowDown: () => this.turn({ pitch: pitch - KEY_DEGREES }),
      "+": () => this.zoom(KEY_ZOOM),
      "=": () => this.zoom(KEY_ZOOM),
      "-": () => this.zoom(1 / KEY_ZOOM),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  private zoom(factor: number): void {
    this.rig.mount.zoom = MathUtils.clamp(this.rig.mount.zoom * factor, MIN_ZOOM, MAX_ZOOM);
    this.requestDraw();
  }

  private moved(): void {
    this.onPose(this.pose);
    this.requestDraw();
  }

  private requestDraw(): void {
    if (this.drawIsDue) return;
    this.drawIsDue = true;
    requestAnimationFrame(() => {
      this.drawIsDue = false;
      const { clientWidth, clientHeight } = this.renderer.domElement;
      this.draw(Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio));
    });
  }

  private draw(width: number, height: number): void {
    const canvas = this.renderer.domElement;
    if (canvas.width !== width || canvas.height !== height) this.renderer.setSize(width, height, false);
    this.rig.frame(width / height);
    this.renderer.setClearColor(BACKGROUND); // each time, because a lost context forgets it
    this.renderer.render(this.face, this.rig.camera);
  }
}
