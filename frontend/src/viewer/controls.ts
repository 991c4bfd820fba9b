import { messageOf } from "../model/failures";
import { FIRST_LOOK, STANDARD_VIEWS, hasTexture, type Look, type Surface, type View } from "../model/view";
import { showProblem } from "../ui/actions";
import { byId, within } from "../ui/elements";
import { Slider } from "../ui/slider";
import { wireTurntable } from "./turntable";
import type { Viewer } from "./viewer";

const SWITCHES = ["provenance", "head", "relight", "shadows"] as const;
const box = (id: string) => byId<HTMLInputElement>(id);

/** The panel of viewer/viewer_controls.html. Its look goes to every viewer, its pose to the one last moved. */
export class Controls {
  private current: Viewer;
  private shown = FIRST_LOOK;
  private readonly azimuth = new Slider("light-azimuth", () => this.useLight());
  private readonly elevation = new Slider("light-elevation", () => this.useLight());

  /** `photoView` gives the pose of the photo that a viewer's face was recovered from. */
  constructor(
    private readonly viewers: [Viewer, ...Viewer[]],
    photoView: (viewer: Viewer) => View,
  ) {
    this.current = viewers[0];
    this.wirePose(photoView);
    wireTurntable(byId("turntable"), () => this.current);
    box("shadows").addEventListener("input", () => box("shadows").checked && this.useLight());
    byId("look").addEventListener("change", () => this.apply());
    this.look = FIRST_LOOK;
    this.current.setView(STANDARD_VIEWS.frontal);
    byId<HTMLFieldSetElement>("controls").disabled = false;
  }

  get look(): Look {
    const switches = Object.fromEntries(SWITCHES.map((name) => [name, box(name).checked]));
    return {
      ...(switches as Record<(typeof SWITCHES)[number], boolean>),
      surface: within<HTMLInputElement>(byId("surface"), ":checked").value as Surface,
      light_azimuth: this.azimuth.value,
      light_elevation: this.elevation.value,
    };
  }

  set look(look: Look) {
    this.fill(look);
    this.apply();
  }

  private fill(look: Look): void {
    for (const name of SWITCHES) box(name).checked = look[name];
    within<HTMLInputElement>(byId("surface"), `[value="${look.surface}"]`).checked = true;
    this.azimuth.value = look.light_azimuth;
    this.elevation.value = look.light_elevation;
  }

  private apply(): void {
    const { look } = this;
    const show = (viewer: Viewer, look: Look) => {
      const isPure = "isPure" in viewer.canvas.dataset && hasTexture(look);
      return viewer.setLook(isPure ? { ...look, surface: "model" } : look);
    };
    Promise.all(this.viewers.map((viewer) => show(viewer, look))).then(
      () => (this.shown = look),
      (error: unknown) => {
        showProblem(messageOf(error));
        this.fill(this.shown);
        for (const viewer of this.viewers) show(viewer, this.shown).catch(() => {});
      },
    );
  }

  /** Whoever moves the light wants to see it. */
  private useLight(): void {
    if (hasTexture(this.look)) box("relight").checked = true;
    this.apply();
  }

  private wirePose(photoView: (viewer: Viewer) => View): void {
    const sliders = (["yaw", "pitch", "roll"] as const).map(
      (name) => [name, new Slider(name, (value) => this.current.turn({ [name]: value }))] as const,
    );
    for (const viewer of this.viewers) {
      viewer.addEventListener("move", () => {
        this.current = viewer;
        for (const [name, slider] of sliders) slider.value = viewer.camera[name];
      });
    }
    for (const button of document.querySelectorAll<HTMLElement>("[data-view]")) {
      button.addEventListener("click", () => {
        const views = { ...STANDARD_VIEWS, photo: photoView(this.current) };
        this.current.setView(views[button.dataset.view as keyof typeof views]);
      });
    }
  }
}
