import type { Host } from "../annotator/host";
import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { byId } from "../ui/elements";

type Disagreement = components["schemas"]["Disagreement"];

// Two people's positions lie on a line, and an ellipse of no width could not be seen.
const THINNEST_PX = 0.15;

/** Returns the function that draws the last round's ellipses, and each person's points, if they are wanted. */
export function mountDisagreement(host: Host): () => Promise<void> {
  const known = new Map<string, Disagreement | null>();

  async function draw(): Promise<void> {
    const id = byId("team-live").dataset.round;
    if (id && !known.has(id))
      known.set(id, (await api.GET("/api/rounds/{id}/", withId(id))).data!.disagreement);
    const wanted = document.querySelector("#show-disagreement:checked");
    const { points = [], people = [] } = (wanted && known.get(id ?? "")) || {};
    const swatches = document.querySelectorAll(".person-colour");
    const disputed = (index: number) => points[index]!.rx > 0;
    host.setEllipses(
      points
        .filter((_, index) => disputed(index))
        .map((point) => ({ ...point, ry: Math.max(point.ry, THINNEST_PX) })),
    );
    host.setDots(
      people.flatMap((person, place) => {
        const colour = getComputedStyle(swatches[place]!).backgroundColor;
        return person.points.flatMap((spot, index) =>
          spot && disputed(index) ? [{ x: spot[0]!, y: spot[1]!, colour }] : [],
        );
      }),
    );
  }

  document.addEventListener("change", ({ target }) => {
    if ((target as Element).id === "show-disagreement") void draw();
  });
  return draw;
}
