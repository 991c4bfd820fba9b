const MOST_OFFERED = 6;
const TYPED_NAME = /(?<![\p{L}\p{N}_@])@([\p{L}\p{N}_.@+-]*)$/u;

/** The names that could finish the @name which ends at the caret. Those that start with it come first. */
export function offers(text: string, caret: number, names: string[]): string[] {
  const typed = TYPED_NAME.exec(text.slice(0, caret))?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const place = (name: string) => name.toLowerCase().indexOf(typed);
  const matching = names.filter((name) => place(name) >= 0);
  return matching.sort((a, b) => Math.sign(place(a)) - Math.sign(place(b))).slice(0, MOST_OFFERED);
}

/** Where the @name that ends at the caret starts. */
export function mentionStart(text: string, caret: number): number {
  return TYPED_NAME.exec(text.slice(0, caret))?.index ?? caret;
}
