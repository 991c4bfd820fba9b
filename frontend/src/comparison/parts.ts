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

/** Whole percentages of shares of one whole, which add up to 100: the largest remainders are rounded up. */
export function percentages(shares: number[]): string[] {
  const whole = shares.map((share) => Math.floor(100 * share));
  const spare = Math.round(100 * shares.reduce((a, b) => a + b, 0)) - whole.reduce((a, b) => a + b, 0);
  const rest = (index: number) => 100 * shares[index]! - whole[index]!;
  const raised = [...shares.keys()].sort((a, b) => rest(b) - rest(a)).slice(0, spare);
  return whole.map((each, index) => `${each + Number(raised.includes(index))}%`);
}
