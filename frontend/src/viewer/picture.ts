import { withText } from "../model/png";
import { describeView, type Look } from "../model/view";
import type { Viewer } from "./viewer";

const HEIGHT_PX = 1200;
const MARGIN_PX = 20;
const LINE_PX = 30;
const LEGEND = [
  ["Inferred", "#3d8bff"],
  ["Mirrored", "#e69f00"],
] as const;

/** The view as a PNG that says, on its face and in its metadata, that it is a reconstruction. */
export async function labelledPicture(viewer: Viewer, look: Look): Promise<Blob> {
  const canvas = viewer.capture(HEIGHT_PX);
  const view = describeView(viewer.pose, look);
  const pen = canvas.getContext("2d")!;
  const write = (text: string, colour: string, line: number) => {
    const baseline = HEIGHT_PX - MARGIN_PX - line * LINE_PX;
    pen.fillStyle = colour;
    pen.strokeText(text, MARGIN_PX, baseline);
    pen.fillText(text, MARGIN_PX, baseline);
  };
  // The outline keeps the label legible where a zoomed face lies under it.
  Object.assign(pen, { font: "22px system-ui, sans-serif", lineWidth: 5, lineJoin: "round" });
  write(`Reconstruction · ${view}`, "#ececec", 0);
  if (look.provenance) LEGEND.forEach(([kind, colour], index) => write(`■ ${kind}`, colour, index + 1));

  const picture = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  const bytes = new Uint8Array(await picture!.arrayBuffer());
  const description = `A reconstruction made by frweb, not a photograph (${view})`;
  return new Blob([withText(bytes, "Description", description)], { type: "image/png" });
}
