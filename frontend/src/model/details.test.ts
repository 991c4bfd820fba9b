import { expect, test } from "vitest";
import { detailsIn, differences } from "./details";

const saved = { title: "Harbour", reference: "A-1", tags: ["cctv", "theft"], purpose: "", notes: "a\r\nb" };

function typed(changes: Record<string, string>) {
  const form = new FormData();
  const fields = { ...saved, tags: "cctv, theft", notes: "a\nb", ...changes };
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return detailsIn(form);
}

test("spaces, stray commas and line ends are no change", () => {
  expect(differences(typed({ title: " Harbour ", tags: "cctv ,, theft," }), saved)).toEqual([]);
});

test("only what was edited differs", () => {
  expect(differences(typed({ tags: "cctv", purpose: "Request 7" }), saved)).toEqual(["tags", "purpose"]);
});
