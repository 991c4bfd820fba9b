/** iBUG's 68 landmarks. Left and right are the person's own. */

export interface Feature {
  name: string;
  points: number[];
  closed: boolean;
}

const feature = (name: string, first: number, last: number, closed = false): Feature => ({
  name,
  points: Array.from({ length: last - first + 1 }, (_, step) => first + step),
  closed,
});

export const FEATURES = [
  feature("Jaw", 0, 16),
  feature("Right eyebrow", 17, 21),
  feature("Left eyebrow", 22, 26),
  feature("Ridge of the nose", 27, 30),
  feature("Base of the nose", 31, 35),
  feature("Right eye", 36, 41, true),
  feature("Left eye", 42, 47, true),
  feature("Outer lips", 48, 59, true),
  feature("Inner lips", 60, 67, true),
];

export const EVERY_POINT = FEATURES.flatMap((each) => each.points);

export const featureOf = (index: number) => FEATURES.find((each) => each.points.includes(index))!;

const PLACES: [number[], string][] = [
  [[0, 16], "On the outline of the face, level with the eye."],
  [[8], "The lowest point of the chin."],
  [FEATURES[0]!.points, "On the outline of the face. Move it across the outline, not along it."],
  [[17, 26], "The outer end of the brow."],
  [[21, 22], "The inner end of the brow."],
  [[18, 19, 20, 23, 24, 25], "On the upper edge of the brow."],
  [[27], "The top of the nose, between the eyes."],
  [[28, 29], "On the ridge, in line with its top and its tip."],
  [[30], "The tip of the nose."],
  [[31, 35], "Below the outer edge of the nostril."],
  [[32, 34], "Below the nostril."],
  [[33], "Where the middle of the nose meets the upper lip."],
  [[36, 45], "The outer corner, where the lids meet."],
  [[39, 42], "The inner corner, where the lids meet."],
  [[37, 38, 43, 44], "On the edge of the upper lid, a third of the way from the nearer corner."],
  [[40, 41, 46, 47], "On the edge of the lower lid, a third of the way from the nearer corner."],
  [[48, 54], "The corner of the mouth."],
  [[50, 52], "The peak of the upper lip."],
  [[51], "The dip between the peaks of the upper lip."],
  [[49, 53], "On the upper lip's edge, halfway from the corner to the peak."],
  [[55, 56, 57, 58, 59], "On the lower edge of the lower lip."],
  [[60, 64], "The inner corner of the mouth, where the lips part."],
  [[61, 62, 63], "On the inner edge of the upper lip."],
  [[65, 66, 67], "On the inner edge of the lower lip."],
];

export const placeOf = (index: number) => PLACES.find(([points]) => points.includes(index))![1];

/** People count the points from 1, as .pts files and iBUG's figure do. */
export const nameOf = (index: number) => `${index + 1} · ${featureOf(index).name}`;

/** The face model's mean, from -100 to 100, with the lids and lips parted so that no two points touch. */
export const DIAGRAM = `
  -92,-46 -90,-25 -88,-4 -77,40 -69,56 -59,66 -37,80 -15,87 0,88 15,87 37,80 59,66
  69,56 77,40 88,-4 90,-25 92,-46 -72,-73 -65,-82 -54,-88 -37,-88 -19,-86 19,-86 37,-88
  54,-88 65,-82 72,-73 0,-62 0,-43 0,-26 0,-15 -19,2 -8,4 0,4 8,4 19,2
  -55,-52 -48,-59 -34,-60 -23,-50 -34,-46 -48,-46 23,-50 34,-60 48,-59 55,-52 48,-46 34,-46
  -32,33 -19,24 -10,22 0,23 10,22 19,24 32,33 19,44 10,46 0,46 -10,46 -19,44
  -27,34 -12,30 0,31 12,30 27,34 13,35 0,36 -13,35`
  .trim()
  .split(/\s+/)
  .map((pair) => pair.split(",").map(Number) as [number, number]);
