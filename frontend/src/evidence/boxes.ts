import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { messageOf } from "../model/failures";
import { byId } from "../ui/elements";

export type Box = components["schemas"]["FaceBox"];

const SETTLE_MS = 300;
const LEAST_DRAG_PX = 10;

/** The boxes over a video's frame: the face that was followed, and those that can be chosen. */
export class Boxes {
  private readonly layer = byId<SVGSVGElement>("boxes");
  private track = "";
  private dropped = new Set<number>();
  private followed = new Map<number, Box>();
  private found: Box[] = [];
  private frame = -1;
  private timer: number | undefined;

  constructor(
    private readonly videoId: string,
    private readonly onChoose: (frame: number, box: Box, isDrawn: boolean) => void,
  ) {}

  /** Faces are sought only once the picture rests, since that takes the server far longer than a frame. */
  show(frame: number, seekFaces: boolean): void {
    [this.frame, this.found] = [frame, []];
    this.draw();
    tell("");
    clearTimeout(this.timer);
    if (seekFaces) this.timer = window.setTimeout(() => void this.find(frame), SETTLE_MS);
  }

  /** `version` changes whenever the track's frames do. */
  async follow(id: string, version = ""): Promise<void> {
    const wanted = `${id} ${version}`;
    if (wanted === this.track) return;
    this.track = wanted;
    const track = id ? (await api.GET("/api/tracks/{id}/", withId(id))).data : undefined;
    if (wanted !== this.track) return;
    this.followed = new Map(track?.sightings.map((each) => [each.frame, each]));
    this.dropped = new Set(track?.excluded);
    this.draw();
  }

  /** A drag across a face that got no box starts a track from the square that it spans. */
  allowDrawing(): void {
    const place = ({ clientX, clientY }: PointerEvent) =>
      new DOMPoint(clientX, clientY).matrixTransform(this.layer.getScreenCTM()!.inverse());
    this.layer.onpointerdown = (press) => {
      if (press.button !== 0) return;
      const [start, frame] = [place(press), this.frame];
      let box: Box | undefined;
      this.layer.onpointermove = (move) => {
        if (Math.hypot(move.clientX - press.clientX, move.clientY - press.clientY) < LEAST_DRAG_PX) return;
        this.layer.setPointerCapture(move.pointerId);
        const end = place(move);
        const size = (Math.abs(end.x - start.x) + Math.abs(end.y - start.y)) / 2;
        box = { x: (start.x + end.x - 1) / 2, y: (start.y + end.y - 1) / 2, size };
        this.layer.replaceChildren(square(box, { class: "followed" }));
      };
      const finish = ({ type }: PointerEvent) => {
        this.layer.onpointermove = this.layer.onpointerup = this.layer.onpointerleave = null;
        if (box && type === "pointerup") this.onChoose(frame, box, true);
      };
      this.layer.onpointerup = this.layer.onpointerleave = finish;
    };
  }

  private async find(number: number): Promise<void> {
    tell("Looking for faces");
    try {
      const params = { path: { id: this.videoId, number } };
      const { data } = await api.GET("/api/exhibits/{id}/frames/{number}/faces/", { params });
      if (number !== this.frame) return;
      this.found = data!.sort((first, second) => first.x - second.x);
      this.draw();
      if (byId("player-news").textContent !== "Looking for faces") return;
      tell(this.found.length ? "Click a face to follow it" : "No face found");
    } catch (error) {
      tell(messageOf(error));
    }
  }

  private draw(): void {
    const own = this.followed.get(this.frame);
    const isOther = (box: Box) => !own || Math.hypot(own.x - box.x, own.y - box.y) > own.size / 2;
    const choices = this.found.filter(isOther).map((box) => this.choice(box));
    this.layer.replaceChildren(
      ...(own ? [square(own, { class: this.dropped.has(this.frame) ? "dropped" : "followed" })] : []),
      ...choices,
    );
  }

  /** Named by its place, since a face gets its number only once its frame is taken. */
  private choice(box: Box): SVGElement {
    const { width, height } = this.layer.viewBox.baseVal;
    const [across, down] = [box.x / width, box.y / height].map((share) => Math.round(100 * share));
    const name = `Follow the face ${across}% from the left, ${down}% from the top`;
    const button = square(box, { role: "button", tabindex: "0", "aria-label": name });
    button.onclick = () => this.onChoose(this.frame, box, false);
    button.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.onChoose(this.frame, box, false);
    };
    return button;
  }
}

export function tell(news: string): void {
  byId("player-news").textContent = news;
}

function square({ x, y, size }: Box, attributes: Record<string, string>): SVGElement {
  const rect = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  const place = { x: x + 0.5 - size / 2, y: y + 0.5 - size / 2, width: size, height: size };
  for (const [name, value] of Object.entries({ ...place, ...attributes }))
    rect.setAttribute(name, `${value}`);
  return rect;
}
