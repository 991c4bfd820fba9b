/** In pixels of an original, with (0, 0) at the centre of its top-left pixel. */
export interface Point {
  x: number;
  y: number;
}

export type Side = "questioned" | "reference";
export const SIDES: readonly Side[] = ["questioned", "reference"];

/** One feature, marked on both originals. */
export interface Marker extends Record<Side, Point> {
  number: number;
}

/** What the page around the bench keeps for it. The pictures come with its template. */
export interface BenchHost {
  markers: Marker[];
  readOnly: boolean;
  /** A pair was completed, moved or removed. Markers keep any other fields that the host gave them. */
  onMarkers(markers: Marker[]): void;
  onSelect?(number: number | null): void;
}

export interface Bench {
  /** Replaces the markers, without a call of `onMarkers`. */
  setMarkers(markers: Marker[]): void;
  setReadOnly(readOnly: boolean): void;
  /** Selects a marker, and brings it into view. */
  select(number: number | null): void;
}
