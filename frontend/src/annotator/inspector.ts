import type { Point } from "../model/annotation";
import { DIAGRAM, EVERY_POINT, featureOf, FEATURES, nameOf, placeOf } from "../model/scheme";
import { byId } from "../ui/elements";
import type { Bench } from "./toolbox";

function svg(parent: Element, tag: string, attributes: Record<string, string | number>): Element {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

function storyOf({ placed, hidden, by, sigma }: Point, isCovered: boolean): string {
  const source = hidden ? "Marked hidden" : "Placed";
  return [
    placed || hidden ? `${source} by ${by || "you"}.` : "Placed by the model.",
    sigma === null ? "" : `Annotators differ by ${sigma.toFixed(1)} px.`,
    isCovered && !hidden ? "Under the hidden area, so not used." : "",
  ].join(" ");
}

/** A diagram of where the chosen point belongs, and who placed it. */
export function wireInspector({ session, landmarks }: Bench): void {
  const [diagram, list] = [byId("diagram"), byId<HTMLSelectElement>("point")];
  for (const { points, closed } of FEATURES) {
    svg(diagram, closed ? "polygon" : "polyline", {
      points: points.map((index) => DIAGRAM[index]).join(" "),
    });
  }
  const dots = DIAGRAM.map(([cx, cy]) => svg(diagram, "circle", { cx, cy, r: 2.6 }));
  dots.forEach((dot, index) => dot.addEventListener("click", () => landmarks.goTo(index)));
  list.append(...EVERY_POINT.map((index) => new Option(nameOf(index), String(index))));
  list.addEventListener("change", () =>
    list.value ? landmarks.goTo(Number(list.value)) : landmarks.choose([]),
  );

  const show = () => {
    const { chosen } = landmarks;
    const { points } = session.content;
    const only = chosen.length === 1 ? chosen[0]! : null;
    points.forEach(({ hidden, placed }, index) => {
      const kind = hidden ? "marked-hidden" : placed ? "placed" : "";
      dots[index]!.setAttribute("class", `${kind} ${chosen.includes(index) ? "chosen" : ""}`);
    });
    list.options[0]!.text = chosen.length > 1 ? `${chosen.length} points` : "Choose a point";
    if (list.value !== String(only ?? "")) list.value = String(only ?? "");
    const features = [...new Set(chosen.map((index) => featureOf(index).name))].join(", ");
    const place = only === null ? features || "Drag a point, or drag a box around several." : placeOf(only);
    const byHand = `${points.filter((point) => point.placed).length} of ${points.length} placed by hand.`;
    setText("point-place", place);
    setText("point-story", only === null ? byHand : storyOf(points[only]!, landmarks.isCovered(only)));

    const enable = (id: string, isOn: boolean) =>
      (byId<HTMLButtonElement>(id).disabled = !isOn || Boolean(session.whyReadOnly));
    enable("hide-point", chosen.length > 0);
    enable(
      "release",
      chosen.some((index) => points[index]!.placed),
    );
    enable("refit", true);
    byId("hide-point").ariaPressed = String(
      chosen.length > 0 && chosen.every((index) => points[index]!.hidden),
    );
  };
  landmarks.onChoose(show);
  session.onChange(show);
}

/** Leaves the same text alone, or a screen reader would read it out again. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}
