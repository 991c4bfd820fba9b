import type { Point } from "./host";

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  left: number;
  top: number;
}

export interface FaceBox extends Point {
  size: number;
  roll: number;
}

/** A detector's box holds brow to chin. This much more shows the hair and the ears. */
const HEAD_TO_FACE = 1.6;
const MOST_ZOOM = 128;
/** Only a face that lies on its side is stood up. A tilted one stays as the photo has it. */
const TILT_LEFT_ALONE = 60;

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

function turned({ x, y }: Point, quarters: number): Point {
  const [cos, sin] = [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
  ][quarters & 3] as [number, number];
  return { x: cos * x - sin * y, y: sin * x + cos * y };
}

/** Which part of a photo a pane shows. Screen points are the display's own pixels, from the pane's centre. */
export class Framing {
  centre: Point = { x: 0, y: 0 };
  /** Pixels of the display to one of the photo. */
  zoom = 1;
  /** Clockwise. Unlike any other turn, these resample nothing. */
  readonly quarters: number;

  constructor(
    readonly photo: Size,
    private readonly face: FaceBox,
  ) {
    const tilt = Math.abs(face.roll - 360 * Math.round(face.roll / 360));
    this.quarters = tilt < TILT_LEFT_ALONE ? 0 : Math.round(face.roll / 90) & 3;
  }

  showFace(pane: Size): void {
    this.centre = { x: this.face.x, y: this.face.y };
    this.zoom = Math.min(pane.width, pane.height) / (this.face.size * HEAD_TO_FACE);
  }

  showWhole(pane: Size): void {
    const { width, height } = this.photo;
    const extent = turned({ x: width, y: height }, this.quarters);
    this.centre = { x: (width - 1) / 2, y: (height - 1) / 2 };
    this.zoom = Math.min(pane.width / Math.abs(extent.x), pane.height / Math.abs(extent.y));
  }

  toScreen({ x, y }: Point): Point {
    return turned({ x: (x - this.centre.x) * this.zoom, y: (y - this.centre.y) * this.zoom }, this.quarters);
  }

  toPhoto(screen: Point): Point {
    const { x, y } = turned(screen, -this.quarters);
    return { x: this.centre.x + x / this.zoom, y: this.centre.y + y / this.zoom };
  }

  /** Brings what is at the screen point `to` to the centre, then zooms about `about`. */
  move(to: Point, factor = 1, about: Point = { x: 0, y: 0 }): void {
    const kept = 1 - 1 / factor;
    this.centre = this.toPhoto({ x: to.x + about.x * kept, y: to.y + about.y * kept });
    this.zoom *= factor;
  }

  /** As much of a zoom as leaves the photo neither a speck nor a single pixel. */
  allowed(factor: number): number {
    const least = Math.min(64 / Math.max(this.photo.width, this.photo.height), 1, this.zoom);
    return clamp(this.zoom * factor, least, Math.max(MOST_ZOOM, this.zoom)) / this.zoom;
  }

  /** The nearest point of the photo, to a hundredth of a pixel. */
  within({ x, y }: Point): Point {
    const inside = (value: number, side: number) => Math.round(clamp(value, -0.5, side - 0.5) * 100) / 100;
    return { x: inside(x, this.photo.width), y: inside(y, this.photo.height) };
  }

  holds(point: Point): boolean {
    const { x, y } = this.within(point);
    return Math.hypot(x - point.x, y - point.y) < 0.01;
  }

  /** The part of the photo, and of what lies beyond its edge, that a pane of this size shows. */
  inView(pane: Size): Box {
    const extent = turned({ x: pane.width / this.zoom, y: pane.height / this.zoom }, this.quarters);
    const [width, height] = [Math.abs(extent.x), Math.abs(extent.y)];
    return { left: this.centre.x + 0.5 - width / 2, top: this.centre.y + 0.5 - height / 2, width, height };
  }

  /** Zooms and shifts, and never stretches, so that these points have the middle and spread of `targets`. */
  alignTo(points: Point[], targets: Point[]): void {
    const [own, wanted] = [spreadOf(points), spreadOf(targets)];
    if (own.radius > 0 && wanted.radius > 0)
      this.zoom *= this.allowed(wanted.radius / own.radius / this.zoom);
    this.centre = own.middle;
    this.move({ x: -wanted.middle.x, y: -wanted.middle.y });
  }
}

function spreadOf(points: Point[]): { middle: Point; radius: number } {
  const mean = (of: (point: Point) => number) =>
    points.reduce((sum, each) => sum + of(each), 0) / points.length;
  const middle = { x: mean(({ x }) => x), y: mean(({ y }) => y) };
  return { middle, radius: Math.sqrt(mean(({ x, y }) => (x - middle.x) ** 2 + (y - middle.y) ** 2)) };
}

/** The two framings. While they are linked, each move is the same on the screen for both. */
export class Link {
  isOn = true;

  constructor(private readonly framings: Framing[]) {}

  /** Makes moves as if unlinked. */
  apart(moves: () => void): void {
    const wasOn = this.isOn;
    this.isOn = false;
    moves();
    this.isOn = wasOn;
  }

  /** The photo that leads stays in view. */
  move(leader: Framing, to: Point, factor = 1, about?: Point): void {
    const strayed = leader.toScreen(leader.within(leader.centre));
    const reachable = leader.toScreen(leader.within(leader.toPhoto(to)));
    // One that has followed the other out of view is not snapped back.
    const step = Math.hypot(strayed.x, strayed.y) > leader.zoom ? to : reachable;
    const allowed = leader.allowed(factor);
    for (const each of this.isOn ? this.framings : [leader]) each.move(step, allowed, about);
  }
}
