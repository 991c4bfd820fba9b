import type { components } from "../api/schema";
import { within } from "../ui/elements";
import { SidecarField, type Sidecar } from "./sidecar";
import { Sketch } from "./sketch";

type Input = components["schemas"]["InputRequest"];

interface Start {
  input: Input;
  sidecars: Partial<Record<Sidecar["kind"], Sidecar>>;
  face_size: number;
}

export interface Marking {
  read(): Input;
  undo(): void;
}

/** All that the analyst says about one source: strokes, files and angles. A scan takes none. */
export function openMarking(part: HTMLElement): Marking {
  const { input, sidecars, face_size } = JSON.parse(within(part, "script").textContent) as Start;
  if (!part.querySelector(".sketch")) return { read: () => ({ face: input.face }), undo: () => {} };

  const sketch = new Sketch(part, input.scribbles ?? [], face_size);
  const mask = new SidecarField(part, "mask", input.face, sidecars.mask);
  const landmarks = new SidecarField(part, "landmarks", input.face, sidecars.landmarks);
  const angles = [...part.querySelectorAll<HTMLInputElement>("[data-angle]")];
  return {
    read: () => ({
      face: input.face,
      mask: mask.current?.id,
      landmarks: landmarks.current?.id,
      scribbles: sketch.scribbles.strokes,
      pose: Object.fromEntries(
        angles.filter((box) => box.value).map((box) => [box.dataset.angle!, box.valueAsNumber]),
      ),
    }),
    undo: () => sketch.undo(),
  };
}
