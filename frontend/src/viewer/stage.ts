import { messageOf } from "../model/failures";
import { additions } from "../model/view";
import { within } from "../ui/elements";
import type { Addresses } from "./face";
import { Viewer } from "./viewer";

/** Brings viewer/stage.html to life. If it cannot, the stage shows why, with its still pictures. */
export async function openStage(stage: HTMLElement): Promise<Viewer | null> {
  const canvas = within<HTMLCanvasElement>(stage, "canvas");
  const label = within(stage, ".viewer-label");
  try {
    const viewer = await Viewer.open(canvas, canvas.dataset as unknown as Addresses);
    viewer.addEventListener("wait", () => (label.textContent = "Reconstruction · loading…"));
    const name = viewer.face.isDoubtful ? "Doubtful fit · Reconstruction" : "Reconstruction";
    const showLabel = () => (label.textContent = [name, ...additions(viewer.look)].join(" · "));
    viewer.addEventListener("look", showLabel);
    showLabel();
    if ("isPure" in canvas.dataset) await viewer.setLook({ ...viewer.look, surface: "model" });
    return viewer;
  } catch (error) {
    within(stage, ".viewer-failed .problem").textContent = messageOf(error);
    within(stage, ".viewer-failed").hidden = false;
    canvas.hidden = label.hidden = true;
    return null;
  } finally {
    within(stage, ".viewer-loading").hidden = true;
  }
}
