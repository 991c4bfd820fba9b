import { expect, test } from "vitest";
import { describeView, FIRST_LOOK, provenanceOf } from "./view";

test("a colour of the map is named for its largest share", () => {
  expect(provenanceOf(255, 255)).toBe("observed");
  expect(provenanceOf(230, 0)).toBe("mirrored");
  expect(provenanceOf(61, 255)).toBe("inferred");
  // 40% observed and 60% inferred, as in a face with few pixels.
  expect(provenanceOf(139, 255)).toBe("inferred");
});

test("a view's words name all that was added to the face", () => {
  const look = { ...FIRST_LOOK, surface: "model", relight: true } as const;
  expect(describeView({ yaw: -0.2, pitch: 10, roll: 0 }, look)).toBe(
    "yaw 0, pitch 10, roll 0, model only, light added",
  );
});
