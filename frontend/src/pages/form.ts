import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { openMarking } from "../marking/marking";
import { onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { Sources } from "../ui/sources";

type Settings = components["schemas"]["SettingsRequest"];

const form = byId<HTMLFormElement>("recovery");
const sources = new Sources();
const markings = sources.parts.map(openMarking);
const readInputs = () => markings.map((marking) => marking.read());
const isTicked = (id: string) => form.querySelector<HTMLInputElement>(`#${id}`)?.checked;
let saved = JSON.stringify(readInputs());

function readSettings(): Settings {
  const boxes = [...form.querySelectorAll<HTMLInputElement>("[data-setting]")];
  const switches = Object.fromEntries(boxes.map((box) => [box.dataset.setting!, box.checked]));
  return { ...switches, solver: byId<HTMLSelectElement>("solver").value } as Settings;
}

onSubmit(form, async () => {
  const body = {
    inputs: readInputs(),
    settings: readSettings(),
    same_person: isTicked("same-person"),
    known_kept_apart: isTicked("known-kept-apart"),
  };
  const { data } = await api.POST("/api/cases/{id}/recoveries/", { ...withId(form.dataset.case!), body });
  saved = JSON.stringify(readInputs());
  location.assign(data!.page);
});

// The browser can only point at a bad angle that is on show.
form.addEventListener(
  "invalid",
  () => {
    const index = sources.parts.findIndex((part) => part.querySelector("input:invalid"));
    if (index >= 0) sources.show(index);
  },
  { capture: true },
);

document.addEventListener("keydown", (event) => {
  const isTyping = (event.target as Element).matches("[type=number]");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping) markings[sources.current]?.undo();
});

addEventListener("beforeunload", (event) => {
  if (JSON.stringify(readInputs()) !== saved) event.preventDefault();
});
