export interface Size {
  width: number;
  height: number;
}

/** Width over height of the picture as it is stored, from its size after a stretch and a turn. */
export function storedShape({ width, height }: Size, pixelAspect: number, turn: number): number {
  return (turn % 180 ? height / width : width / height) / pixelAspect;
}

/** The unturned size at which a picture of this shape, once turned, just fits the room. */
export function fitted(shape: number, turn: number, room: Size): Size {
  const [across, down] = turn % 180 ? [room.height, room.width] : [room.width, room.height];
  const height = Math.min(down, across / shape);
  return { width: height * shape, height };
}

/** Such as 1:02:03.040. */
export function clock(seconds: number): string {
  const milliseconds = Math.round(seconds * 1000);
  const minutes = Math.floor(milliseconds / 60_000);
  const rest = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}
