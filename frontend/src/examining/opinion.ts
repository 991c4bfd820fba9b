import type { Marker } from "../comparison/host";

export interface TiedMarker extends Marker {
  /** Empty until one is chosen. */
  component: string;
}

export interface Opinion {
  worksheet: Record<string, { finding: string; note: string }>;
  markers: TiedMarker[];
  conclusion: string;
  reasoning: string;
  /** A verifier has none. */
  question?: string;
}

/** Something that two tabs both changed. `dropped` is the other's choice, where only one can stand. */
export interface Clash {
  field: string;
  dropped?: string;
}

/** The order of keys is the server's to choose. */
export function same(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const [left, right] = [Object.entries(a), new Map(Object.entries(b))];
  return left.length === right.size && left.every(([key, value]) => same(value, right.get(key)));
}

/** Both sets of changes to `base`. Of two texts or two markers, both are kept. Of two choices, mine is. */
export function merge(base: Opinion, mine: Opinion, theirs: Opinion): { merged: Opinion; clashes: Clash[] } {
  const clashes: Clash[] = [];
  const choice = (field: string, of: (opinion: Opinion) => string) =>
    either(of(base), of(mine), of(theirs), (own, dropped) => {
      clashes.push({ field, dropped });
      return own;
    });
  const text = (field: string, of: (opinion: Opinion) => string) =>
    either(of(base), of(mine), of(theirs), (own, other) => {
      if (own.includes(other)) return own;
      if (other.includes(own)) return other;
      clashes.push({ field });
      return `${other}\n${own}`;
    });
  const entry = (name: string) => ({
    finding: choice(name, ({ worksheet }) => worksheet[name]!.finding),
    note: text(name, ({ worksheet }) => worksheet[name]!.note),
  });
  const merged: Opinion = {
    worksheet: Object.fromEntries(Object.keys(theirs.worksheet).map((name) => [name, entry(name)])),
    markers: mergeMarkers(base.markers, mine.markers, theirs.markers, clashes),
    conclusion: choice("conclusion", (each) => each.conclusion),
    reasoning: text("reasoning", (each) => each.reasoning),
  };
  if (theirs.question !== undefined) merged.question = text("question", (each) => each.question ?? "");
  return { merged, clashes };
}

function either<T>(base: T, mine: T, theirs: T, settle: (mine: T, theirs: T) => T): T {
  if (same(mine, base)) return theirs;
  return same(theirs, base) || same(theirs, mine) ? mine : settle(mine, theirs);
}

function mergeMarkers(base: TiedMarker[], mine: TiedMarker[], theirs: TiedMarker[], clashes: Clash[]) {
  const numbers = [...new Set([...base, ...mine, ...theirs].map(({ number }) => number))];
  const displaced: TiedMarker[] = [];
  const kept = numbers.flatMap((number) => {
    const within = (markers: TiedMarker[]) => markers.find((each) => each.number === number);
    const marker = either(within(base), within(mine), within(theirs), (own, other) => {
      if (own && other) displaced.push(own);
      return other ?? own;
    });
    return marker ?? [];
  });
  if (displaced.length > 0) clashes.push({ field: "markers" });
  const renumbered = displaced.map((each, index) => ({ ...each, number: Math.max(...numbers) + 1 + index }));
  return [...kept, ...renumbered].sort((a, b) => a.number - b.number);
}
