import Konva from "konva";
import { stretches, type Mask } from "../model/mask";
import type { Stage } from "./stage";

/** A mask as a tint over exactly its pixels. */
export class Area {
  readonly shape: Konva.Shape;
  private mask: Mask = [];
  private rows = 1;
  private path = new Path2D();

  constructor(
    private readonly stage: Stage,
    colour: string,
    opacity: number,
  ) {
    this.shape = new Konva.Shape({
      opacity,
      sceneFunc: (context) => {
        context.fillStyle = colour;
        context.fill(this.path);
      },
    });
    stage.areas.add(this.shape);
    stage.onView(() => this.show(this.mask));
  }

  show(mask: Mask): void {
    // Zoomed out, many rows share a pixel of the screen, and drawing one of them keeps the brush quick.
    const rows = Math.max(Math.floor(1 / (this.stage.zoom * devicePixelRatio)), 1);
    if (mask === this.mask && rows === this.rows) return;
    [this.mask, this.rows, this.path] = [mask, rows, new Path2D()];
    for (const [x, y, length] of stretches(mask, this.stage.size)) {
      if (y % rows === 0) this.path.rect(x - 0.5, y - rows / 2, length, rows);
    }
    this.stage.areas.batchDraw();
  }
}
