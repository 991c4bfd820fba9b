import Konva from "konva";
import { stretches, type Mask } from "../model/mask";
import type { Stage } from "./stage";

/** A mask as a tint over exactly its pixels. */
export class Area {
  readonly shape: Konva.Shape;
  private mask: Mask = [];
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
  }

  show(mask: Mask): void {
    if (mask === this.mask) return;
    [this.mask, this.path] = [mask, new Path2D()];
    for (const [x, y, length] of stretches(mask, this.stage.size))
      this.path.rect(x - 0.5, y - 0.5, length, 1);
    this.stage.areas.batchDraw();
  }
}
