import { describeView, type Camera, type Look } from "../model/view";
import { attempt, onSubmit } from "../ui/actions";
import { within } from "../ui/elements";
import type { Controls } from "./controls";
import { Kept, type Row } from "./kept";
import type { Viewer } from "./viewer";

interface SavedView extends Row {
  name: string;
  camera: Camera;
  look: Look;
}

export function wireSavedViews(viewer: Viewer, controls: Controls): void {
  const views: Kept<SavedView> = new Kept("views", (item, view) => {
    within(item, ".kept-text").textContent = view.name;
    within(item, ".hint").textContent = [describeView(view.camera, view.look), view.author]
      .filter(Boolean)
      .join(" · ");
    within(item, ".kept-open").addEventListener("click", () => {
      controls.look = view.look;
      viewer.setView(view.camera);
    });
    const remove = within(item, ".kept-remove");
    remove.ariaLabel = `Delete the view ${view.name}`;
    remove.addEventListener("click", () => attempt(() => views.remove(view)));
  });
  const form = views.panel.querySelector("form");
  onSubmit(form, async () => {
    await views.add({
      name: within<HTMLInputElement>(form!, "input").value,
      camera: viewer.camera,
      look: controls.look,
    });
    form!.reset();
    views.show();
  });
  views.show();
}
