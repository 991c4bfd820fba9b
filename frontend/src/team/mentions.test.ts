import { expect, test } from "vitest";
import { mentionStart, offers } from "./mentions";

const NAMES = ["joanna", "Ann", "bo", "élodie"];

test("names that start with what was typed come before those that hold it", () => {
  expect(offers("see @an", 7, NAMES)).toEqual(["Ann", "joanna"]);
  expect(offers("@É", 2, NAMES)).toEqual(["élodie"]);
  expect(offers("(@", 2, NAMES)).toEqual(NAMES);
});

test("an address, a finished name and text after the caret offer nothing", () => {
  expect(offers("mail@an", 7, NAMES)).toEqual([]);
  expect(offers("@ann ", 5, NAMES)).toEqual([]);
  expect(offers("see @an", 3, NAMES)).toEqual([]);
});

test("the mention at the caret is found among others", () => {
  expect(mentionStart("@bo and @an too", 11)).toBe(8);
});
