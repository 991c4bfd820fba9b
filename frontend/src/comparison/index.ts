import { within } from "../ui/elements";
import { ComparisonBench, type Start } from "./bench";
import type { Bench, BenchHost } from "./host";

export type { Bench, BenchHost, Marker, Point } from "./host";

/** Starts the bench in the element that examinations/bench.html renders. */
export function mountBench(element: HTMLElement, host: BenchHost): Bench {
  const start = JSON.parse(within(element, "#comparison-start").textContent) as Start;
  return new ComparisonBench(element, host, start);
}
