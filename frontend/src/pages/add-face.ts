import { Marking, type FoundFace } from "../annotator/marking";
import type { PhotoRecord } from "../annotator/photo";
import { Pointer } from "../annotator/pointer";
import { Shortcuts } from "../annotator/shortcuts";
import { Stage } from "../annotator/stage";
import { wireViewing } from "../annotator/viewing";
import { api, withId } from "../api/client";
import { attempt } from "../ui/actions";
import { byId } from "../ui/elements";

const { photo, faces } = JSON.parse(byId("start").textContent) as { photo: PhotoRecord; faces: FoundFace[] };
const stage = new Stage(byId<HTMLDivElement>("canvas"), photo);
const marking = new Marking(stage, faces);
const shortcuts = new Shortcuts();
const steps = [...byId("steps").children];
const [back, add] = [byId<HTMLButtonElement>("undo"), byId<HTMLButtonElement>("add")];

shortcuts.addButton("Marking", ["Ctrl+Z"], back);
shortcuts.add("Marking", ["Arrows", "Enter"], "Move a cursor, and click with it");
wireViewing(stage, new Pointer(stage, marking), shortcuts);

marking.onChange = () => {
  steps.forEach((step, index) => {
    step.ariaCurrent = index === marking.step ? "step" : null;
    step.classList.toggle("done", index < marking.step);
  });
  back.disabled = marking.isEmpty;
  add.disabled = marking.step < steps.length;
};
back.addEventListener("click", () => marking.takeBack());
add.addEventListener("click", () =>
  attempt(async () => {
    byId("loading").hidden = false;
    const request = { ...withId(photo.id), body: marking.request };
    const { data } = await api
      .POST("/api/exhibits/{id}/marked-faces/", request)
      .finally(() => (byId("loading").hidden = true));
    location.replace(data!.page);
  }),
);
