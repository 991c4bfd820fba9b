import type { View } from "../model/view";
import { wireDialogs } from "../ui/actions";
import { byId, within } from "../ui/elements";
import { Sources } from "../ui/sources";
import { Controls } from "../viewer/controls";
import { Notes } from "../viewer/notes";
import { wireSaving } from "../viewer/picture";
import { wireSavedViews } from "../viewer/saved";
import { openStage } from "../viewer/stage";

const sources = new Sources();
wireDialogs();

for (const part of sources.parts) {
  part.querySelector(".framing")?.addEventListener("change", () => {
    const box = within<HTMLInputElement>(part, ".framing :checked").value;
    part.querySelectorAll("svg").forEach((picture) => picture.setAttribute("viewBox", box));
  });
}

// It may be 16 megapixels, so it loads when it is asked for.
document.getElementById("show-restored")?.addEventListener("change", () => {
  byId("restored").setAttribute("href", byId("restored").dataset.address!);
});

const viewer = await openStage(within(document, ".viewer"));
if (viewer) {
  const photoViews = JSON.parse(byId("photo-views").textContent) as View[];
  wireSavedViews(viewer, new Controls([viewer], () => photoViews[sources.current]!));
  const notes = new Notes(viewer);
  wireSaving([viewer], () => notes.visible);
}
