import { within } from "../ui/elements";

/** The element that the bench's templates mark with `data-part`. */
export function part<T extends Element = HTMLElement>(root: ParentNode, name: string): NoInfer<T> {
  return within<T>(root, `[data-part="${name}"]`);
}

export async function loadImage(address: string): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  return image;
}

export const percent = (share: number) => `${Math.round(share * 100)}%`;
