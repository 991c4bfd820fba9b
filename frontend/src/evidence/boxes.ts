import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { messageOf } from "../model/failures";
import { byId } from "../ui/elements";

export type Box = components["schemas"]["FaceBox"];

const SETTLE_MS = 300;

/** The boxes over a video's frame: the face that was followed, and those that can be chosen. */
export class Boxes {
  private readonly layer = byId<SVGSVGElement>("boxes");
  private trackId = "";
  private followed = new Map<number, Box>();
  private found: Box[] = [];
  private frame = -1;
  private timer: number | undefined;

  constructor(
    private readonly videoId: string,
    private readonly onChoose: (frame: number, box: Box) => void,
  ) {}

  /** Faces are sought only once the picture rests, since that takes the server far longer than a frame. */
  show(frame: number, seekFaces: boolean): void {
    [this.frame, this.found] = [frame, []];
    this.draw();
    tell("");
    clearTimeout(this.timer);
    if (seekFaces) this.timer = window.setTimeout(() => void this.find(frame), SETTLE_MS);
  }

  async follow(trackId: string): Promise<void> {
    if (trackId === this.trackId) return;
    this.trackId = trackId;
    const sightings = trackId ? (await api.GET("/api/tracks/{id}/", withId(trackId))).data!.sightings : [];
    if (trackId !== this.trackId) return;
    this.followed = new Map(sightings.map((each) => [each.frame, each]));
    this.draw();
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
      tell(this.found.length ? "Click a face to follow it" : "No face found in this frame");
    } catch (error) {
      tell(messageOf(error));
    }
  }

  private draw(): void {
    const own = this.followed.get(this.frame);
    const isOther = (box: Box) => !own || Math.hypot(own.x - box.x, own.y - box.y) > own.size / 2;
    const choices = this.found.filter(isOther).map((box) => this.choice(box));
    this.layer.replaceChildren(...(own ? [square(own, { class: "followed" })] : []), ...choices);
  }

  /** Named by its place, since a face gets its number only once its frame is taken. */
  private choice(box: Box): SVGElement {
    const { width, height } = this.layer.viewBox.baseVal;
    const [across, down] = [box.x / width, box.y / height].map((share) => Math.round(100 * share));
    const name = `Follow the face ${across}% from the left, ${down}% from the top`;
    const button = square(box, { role: "button", tabindex: "0", "aria-label": name });
    button.onclick = () => this.onChoose(this.frame, box);
    button.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.onChoose(this.frame, box);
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
