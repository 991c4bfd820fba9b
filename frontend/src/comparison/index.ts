import type { Bench, BenchHost } from "./host";

export type { Bench, BenchHost, Marker, Point } from "./host";

/** Starts the bench in the element that examinations/bench.html renders. */
export function mountBench(element: HTMLElement, host: BenchHost): Bench {
  return {
    setMarkers: (markers) => (host.markers = markers),
    setReadOnly: (readOnly) => element.toggleAttribute("data-read-only", readOnly),
    select: (number) => host.onSelect?.(number),
  };
}
