import { STANDARD_VIEWS } from "../model/view";
import { byId, within } from "../ui/elements";
import { openStage } from "../viewer/stage";
import { wireTurntable } from "../viewer/turntable";

const viewer = await openStage(within(document, ".embedded-viewer .viewer"));
const tools = byId<HTMLFieldSetElement>("viewer-tools");
if (viewer) {
  for (const button of tools.querySelectorAll<HTMLElement>("[data-view]")) {
    const view = STANDARD_VIEWS[button.dataset.view as keyof typeof STANDARD_VIEWS];
    button.addEventListener("click", () => viewer.setView(view));
  }
  const tint = byId<HTMLInputElement>("provenance");
  tint.addEventListener("change", () => void viewer.setLook({ ...viewer.look, provenance: tint.checked }));
  wireTurntable(byId("turntable"), () => viewer);
}
tools.disabled = tools.hidden = !viewer;
