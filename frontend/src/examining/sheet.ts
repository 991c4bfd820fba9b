import { onClick } from "../team/dialogs";
import { byId, within } from "../ui/elements";
import type { Opinion, TiedMarker } from "./opinion";

type Edit = (change: (content: Opinion) => void) => void;

const TEXTS = ["question", "reasoning"] as const;

const rows = () => [...document.querySelectorAll<HTMLElement>("[data-component]")];
const componentAround = (target: EventTarget | null) =>
  (target as Element).closest<HTMLElement>("[data-component]")?.dataset.component;

/** The component that a new marker is tied to. Empty before any was touched. */
export function activeComponent(): string {
  return document.querySelector<HTMLElement>("[data-component].active")?.dataset.component ?? "";
}

function activate(component: string): void {
  for (const row of rows()) row.classList.toggle("active", row.dataset.component === component);
}

/** A component's name, or another field's, as the page has it. */
export function labelOf(field: string): string {
  return document.getElementById(`name-${field}`)?.textContent.toLowerCase() ?? field;
}

export function wordsFor(field: string, value: string): string {
  return (
    document.querySelector(`input[name="${field}"][value="${value}"]`)?.parentElement?.textContent ?? "none"
  );
}

export function wireSheet(edit: Edit): void {
  const sheet = byId("sheet");
  for (const kind of ["focusin", "click"])
    byId("components").addEventListener(kind, ({ target }) => activate(componentAround(target) ?? ""));
  sheet.addEventListener("input", ({ target }) => {
    const { id, name, type, value, dataset } = target as HTMLInputElement;
    const component = componentAround(target);
    edit((content) => {
      if (component) content.worksheet[component]![type === "radio" ? "finding" : "note"] = value;
      else if (name === "conclusion") content.conclusion = value;
      else if (id === "question" || id === "reasoning") content[id] = value;
      else content.markers.find(({ number }) => String(number) === dataset.ties)!.component = value;
    });
  });
  onClick("[data-opens-note]", (button) => {
    const note = within(button.closest("[data-component]")!, "textarea");
    note.hidden = false;
    note.focus();
  });
  onClick("[data-rest]", ({ dataset }) => {
    edit(({ worksheet }) => Object.values(worksheet).forEach((entry) => (entry.finding ||= dataset.rest!)));
    within(byId("conclusions"), "input").focus();
  });
}

export function showSheet(content: Opinion): void {
  for (const row of rows()) {
    const { finding, note } = content.worksheet[row.dataset.component!]!;
    choose(row, finding);
    write(within<HTMLTextAreaElement>(row, "textarea"), note);
    const tied = content.markers.filter(({ component }) => component === row.dataset.component);
    showNumbers(within(row, ".marker-numbers"), tied);
  }
  choose(byId("conclusions"), content.conclusion);
  for (const id of TEXTS) if (content[id] !== undefined) write(byId<HTMLTextAreaElement>(id), content[id]);
  showMarkers(content.markers);
  const done = Object.values(content.worksheet).filter(({ finding }) => finding).length;
  byId("tally").textContent = `${done} of ${rows().length}`;
  byId("rest").hidden = done === rows().length;
}

/** Goes to the first thing that signing needs, and says what it is. Empty if nothing is missing. */
export function goToGap({ worksheet, markers, conclusion, reasoning }: Opinion): string {
  const blank = rows().filter((row) => !worksheet[row.dataset.component!]!.finding);
  const loose = markers.find(({ component }) => !component);
  const goTo = (root: ParentNode, selector: string, words: string) => {
    within(root, selector).focus();
    return words;
  };
  if (blank[0])
    return goTo(blank[0], "input", `Every component needs a finding. Still without one: ${blank.length}.`);
  if (loose)
    return goTo(document, `[data-ties="${loose.number}"]`, `Choose the component of marker ${loose.number}.`);
  if (!conclusion) return goTo(byId("conclusions"), "input", "Choose a conclusion.");
  if (reasoning.trim()) return "";
  return goTo(document, "#reasoning", "Give the reasoning that leads to the conclusion.");
}

function choose(group: HTMLElement, value: string): void {
  for (const input of group.querySelectorAll("input")) input.checked = input.value === value;
}

/** Setting the same text again would move the caret. */
function write(field: HTMLTextAreaElement, text: string): void {
  if (field.value !== text) field.value = text;
  if (text) field.hidden = false;
}

/** Remakes a list only if its markers are others, so that the focus stays in it. */
function fill(list: HTMLElement, markers: TiedMarker[], make: (number: number) => Node): void {
  const numbers = markers.map(({ number }) => number);
  if (list.dataset.numbers === numbers.join()) return;
  list.dataset.numbers = numbers.join();
  list.replaceChildren(...numbers.map(make));
}

function markerRow(number: number): DocumentFragment {
  const row = document.importNode(byId<HTMLTemplateElement>("marker-row").content, true);
  const [button, select] = [within(row, "button"), within(row, "select")];
  Object.assign(button, { textContent: number, ariaLabel: `Show marker ${number}` });
  select.ariaLabel = `Component of marker ${number}`;
  button.dataset.marker = select.dataset.ties = String(number);
  return row;
}

function showNumbers(list: HTMLElement, markers: TiedMarker[]): void {
  fill(list, markers, (number) => within(markerRow(number), "button"));
}

function showMarkers(markers: TiedMarker[]): void {
  fill(byId("markers"), markers, markerRow);
  for (const { number, component } of markers)
    within<HTMLSelectElement>(document, `[data-ties="${number}"]`).value = component;
  byId("no-markers").hidden = markers.length > 0;
}
