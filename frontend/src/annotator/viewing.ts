import { byId } from "../ui/elements";
import type { Pointer } from "./pointer";
import type { Shortcuts } from "./shortcuts";
import type { Stage } from "./stage";

const GROUP = "View";
const ZOOM_STEP = Math.SQRT2;

/** Zoom, turn and tone, none of which reaches the annotation or a recovery. */
export function wireViewing(stage: Stage, pointer: Pointer, shortcuts: Shortcuts): void {
  const bind = (id: string, keys: string[], action: () => void) => {
    byId(id).addEventListener("click", action);
    shortcuts.addButton(GROUP, keys, byId(id));
  };
  const zoomBy = (factor: number) => stage.zoomTo(stage.zoom * factor, pointer.cursor ?? undefined);
  shortcuts.add(GROUP, ["Wheel"], "Zoom at the cursor");
  shortcuts.add(GROUP, ["Space+drag", "Right drag"], "Pan");
  bind("zoom-in", ["+", "="], () => zoomBy(ZOOM_STEP));
  bind("zoom-out", ["-"], () => zoomBy(1 / ZOOM_STEP));
  bind("true-pixels", ["1"], () => stage.zoomTo(1 / devicePixelRatio));
  bind("whole-photo", ["0"], () => stage.showWhole());
  bind("turn", ["T"], () => stage.turnBy(90));

  stage.onView(() => {
    byId("zoom").textContent = `${Math.round(100 * stage.zoom * devicePixelRatio)}%`;
    byId("sharpness").textContent = stage.photo.isSharp ? "Original pixels" : "Reduced copy";
  });
  pointer.onMove = () => {
    const { cursor } = pointer;
    byId("position").textContent = cursor ? `${cursor.x.toFixed(1)}, ${cursor.y.toFixed(1)}` : "";
  };
  // After a click on the toolbar, the arrow keys and the space bar should still act on the photo.
  for (const bar of document.querySelectorAll<HTMLElement>("[data-returns-focus]")) {
    bar.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && !(target as Element).matches("select, option, #open-help")) stage.element.focus();
    });
  }
  wireTone(stage);
}

function wireTone(stage: Stage): void {
  const form = byId<HTMLFormElement>("tone");
  const show = () => {
    const [brightness, contrast, gamma] = ["brightness", "contrast", "gamma"].map(
      (id) => byId<HTMLInputElement>(id).valueAsNumber / 100,
    ) as [number, number, number];
    const slope = 4 ** contrast;
    const curve = {
      amplitude: slope,
      exponent: 4 ** -gamma,
      offset: (1 - slope) / 2 + (brightness * slope) / 2,
    };
    for (const channel of byId("tone-curve").children) {
      for (const [name, value] of Object.entries(curve)) channel.setAttribute(name, String(value));
    }
    const isToned = Boolean(brightness || contrast || gamma);
    stage.element.classList.toggle("toned", isToned);
    byId<HTMLButtonElement>("reset-tone").disabled = !isToned;
  };
  form.addEventListener("input", show);
  byId("reset-tone").addEventListener("click", () => {
    form.reset();
    show();
  });
}
