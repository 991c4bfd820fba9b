import { messageOf } from "../model/failures";
import { STANDARD_VIEWS, type Look, type Surface, type View } from "../model/view";
import { byId, download, within } from "../ui/elements";
import { Slider } from "../ui/slider";
import { Sources } from "../ui/sources";
import { labelledPicture } from "../viewer/picture";
import { Viewer } from "../viewer/viewer";

const canvas = byId<HTMLCanvasElement>("viewer");
const sources = new Sources();
const chosen = (id: string) => byId(id).querySelector<HTMLInputElement>(":checked")!.value;

function wirePose(viewer: Viewer): void {
  const angles = ["yaw", "pitch", "roll"] as const;
  const sliders = angles.map(
    (name) => [name, new Slider(name, (value) => viewer.turn({ [name]: value }))] as const,
  );
  viewer.onPose = (pose) => sliders.forEach(([name, slider]) => (slider.value = pose[name]));

  const photoViews = JSON.parse(byId("photo-views").textContent) as View[];
  for (const button of document.querySelectorAll<HTMLElement>("[data-view]")) {
    button.addEventListener("click", () => {
      const views = { ...STANDARD_VIEWS, photo: photoViews[sources.current]! };
      viewer.setView(views[button.dataset.view as keyof typeof views]);
    });
  }
  viewer.setView(STANDARD_VIEWS.frontal);
}

function wireLook(viewer: Viewer): () => Look {
  const relight = byId<HTMLInputElement>("relight");
  const moveLight = () => {
    if (chosen("surface") === "textured") relight.checked = true;
    show();
  };
  const azimuth = new Slider("light-azimuth", moveLight);
  const elevation = new Slider("light-elevation", moveLight);
  azimuth.value = -25;
  elevation.value = 25;

  const look = (): Look => ({
    surface: chosen("surface") as Surface,
    provenance: byId<HTMLInputElement>("provenance").checked,
    relight: relight.checked,
    lightAzimuth: azimuth.value,
    lightElevation: elevation.value,
  });
  const show = () => viewer.setLook(look());
  byId("controls").addEventListener("change", show);
  show();
  return look;
}

function wireSaving(viewer: Viewer, look: () => Look): void {
  const button = byId<HTMLButtonElement>("save-view");
  button.addEventListener("click", () => {
    void labelledPicture(viewer, look()).then((picture) =>
      download(picture, `${canvas.dataset.stem}-view.png`),
    );
  });
  button.disabled = false;
}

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

try {
  const viewer = await Viewer.open(canvas, canvas.dataset.model!);
  wirePose(viewer);
  wireSaving(viewer, wireLook(viewer));
  byId<HTMLFieldSetElement>("controls").disabled = false;
} catch (error) {
  byId("viewer-problem").textContent = messageOf(error);
  byId("viewer-failed").hidden = false;
  byId("viewer-help").hidden = canvas.hidden = true;
} finally {
  byId("viewer-loading").hidden = true;
}
