import type { Markers } from "./markers";

/** A button for each pair of markers. Those that stay are left alone, so that they keep the focus. */
export function drawChips(holder: HTMLElement, markers: Markers, onPick: (number: number) => void): void {
  const labels = markers.all.map(({ number }) => String(number));
  if (labels.join() !== Array.from(holder.children, (chip) => chip.textContent).join()) {
    const chip = (label: string) =>
      Object.assign(document.createElement("button"), {
        type: "button",
        textContent: label,
        ariaLabel: `Show marker ${label}`,
        onclick: () => onPick(Number(label)),
      });
    holder.replaceChildren(...labels.map(chip));
  }
  for (const chip of holder.children)
    chip.ariaPressed = String(chip.textContent === String(markers.selected));
}

export interface Situation {
  isPlacing: boolean;
  isReadOnly: boolean;
  isBlended: boolean;
  isReposed: boolean;
}

/** What to do next. */
export function advice(markers: Markers, { isPlacing, isReadOnly, isBlended, isReposed }: Situation): string {
  if (isBlended) return "Blending makes two people look alike. Judge side by side.";
  if (isReposed) return "Markers go on the originals only.";
  if (markers.half) {
    const other = markers.half.questioned ? "reference" : "questioned photo";
    return `Now mark the same place on the ${other}. Marker ${markers.half.number} is kept once it has both.`;
  }
  if (isPlacing) return `Click a feature on either photo for marker ${markers.nextNumber}. Esc stops.`;
  if (markers.all.length > 0) return isReadOnly ? "" : "Drag a marker to move it.";
  return isReadOnly ? "No markers." : "No markers yet. Add a pair for each feature that you rely on.";
}
