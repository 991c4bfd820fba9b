import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { messageOf } from "../model/failures";
import { within } from "../ui/elements";
import { part, percent, percentages } from "./parts";

type Explanation = components["schemas"]["Explanation"];

/** The Explain panel. It asks anew at each opening, since signing changes what it may show. */
export function wireExplaining(bench: HTMLElement, examination: string): void {
  const panel = within<HTMLDialogElement>(bench, "dialog.explain");
  let isBusy = false;
  const oneAtATime = (action: typeof explain) => {
    if (isBusy) return;
    isBusy = true;
    void action(panel, examination).finally(() => (isBusy = false));
  };
  within(bench, '[data-do="explain"]').onclick = () => {
    panel.show(); // below the originals, which are what it is about
    oneAtATime(explain);
  };
  panel.onkeydown = (event) => {
    event.stopPropagation(); // the bench's keys are not for its slider
    if (event.key === "Escape") panel.close();
  };
  part(panel, "morph").onclick = () => oneAtATime(morph);
}

function show(panel: HTMLElement, parts: Record<string, boolean>): void {
  for (const [name, isShown] of Object.entries(parts)) part(panel, name).hidden = !isShown;
}

async function explain(panel: HTMLElement, examination: string): Promise<void> {
  show(panel, { explaining: true, unexplained: false, explained: false });
  try {
    fill(panel, (await api.POST("/api/examinations/{id}/explanation/", withId(examination))).data!);
    show(panel, { explaining: false, explained: true });
  } catch (error) {
    part(panel, "unexplained").textContent = messageOf(error);
    show(panel, { explaining: false, unexplained: true });
  }
}

function fill(panel: HTMLElement, found: Explanation): void {
  for (const name of ["grid", "difference"] as const) part<HTMLImageElement>(panel, name).src = found[name];
  const most = Math.max(...found.components.flatMap(({ difference, area }) => [difference ?? 0, area ?? 0]));
  const columns = (["difference", "area"] as const).map((name) =>
    percentages(found.components.map((each) => each[name] ?? 0)),
  );
  const rows = found.components.map((each, index) =>
    rowOf(
      each,
      most,
      columns.map((cells) => cells[index]!),
    ),
  );
  part(panel, "components").replaceChildren(...rows);
  part(panel, "compared").textContent = percent(found.compared_fraction);
  part(panel, "pose").textContent = `${Math.round(found.pose_degrees)}°`;
  part(panel, "expression").textContent = `${found.expression_mm.toFixed(1)} mm`;
  part(panel, "why-closed").textContent = found.why_no_geodesic;
  show(panel, { closed: true, morph: !found.why_no_geodesic, frame: false, timing: false });
}

function rowOf(
  { name, difference, area }: Explanation["components"][number],
  most: number,
  cells: string[],
): HTMLElement {
  const row = document.createElement("tr");
  row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: name }));
  if (difference === null || area === null) {
    Object.assign(row.insertCell(), { colSpan: 3, className: "hint", textContent: "Not seen in both" });
    return row;
  }
  const bar = Object.assign(row.insertCell(), { className: "share-bar" });
  bar.style.setProperty("--share", percent(difference / most));
  bar.style.setProperty("--area", percent(area / most));
  for (const words of cells) row.insertCell().textContent = words;
  return row;
}

async function morph(panel: HTMLElement, examination: string): Promise<void> {
  part(panel, "why-closed").textContent = "";
  show(panel, { morph: false, morphing: true });
  try {
    const { frames } = (await api.POST("/api/examinations/{id}/geodesic/", withId(examination))).data!;
    const [time, last] = [part<HTMLInputElement>(panel, "time"), frames.length - 1];
    const draw = () => {
      part<HTMLImageElement>(panel, "frame").src = frames[time.valueAsNumber]!;
      time.ariaValueText = `Step ${time.value} of ${last}`;
    };
    Object.assign(time, { max: last, value: 0, oninput: draw });
    draw();
    show(panel, { morphing: false, closed: false, frame: true, timing: true });
    time.focus();
  } catch (error) {
    part(panel, "why-closed").textContent = messageOf(error);
    show(panel, { morphing: false, morph: true });
  }
}
