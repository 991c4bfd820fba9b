import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { Sources } from "../ui/sources";

type Input = components["schemas"]["InputRequest"];
type Settings = components["schemas"]["SettingsRequest"];

const form = byId<HTMLFormElement>("recovery");
const sources = new Sources();
const isTicked = (id: string) => form.querySelector<HTMLInputElement>(`#${id}`)?.checked;

function readInput(part: HTMLElement): Input {
  const angles = [...part.querySelectorAll<HTMLInputElement>("[data-angle]")].filter((box) => box.value);
  const earlier = part.querySelector<HTMLInputElement>(".earlier-revision:checked");
  return {
    ...(earlier && { revision: earlier.value }),
    face: part.dataset.face!,
    pose: Object.fromEntries(angles.map((box) => [box.dataset.angle!, box.valueAsNumber])),
  };
}

function readSettings(): Settings {
  const boxes = [...form.querySelectorAll<HTMLInputElement>("[data-setting]")];
  const switches = Object.fromEntries(boxes.map((box) => [box.dataset.setting!, box.checked]));
  return { ...switches, solver: byId<HTMLSelectElement>("solver").value } as Settings;
}

onSubmit(form, async () => {
  const body = {
    inputs: sources.parts.map(readInput),
    settings: readSettings(),
    same_person: isTicked("same-person"),
    known_kept_apart: isTicked("known-kept-apart"),
  };
  const { data } = await api.POST("/api/cases/{id}/recoveries/", { ...withId(form.dataset.case!), body });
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
