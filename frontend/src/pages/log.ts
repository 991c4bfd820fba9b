import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";
import { applyAsTheyChange } from "../ui/filters";

const caseId = document.getElementById("case")?.dataset.id;
const galleryId = document.getElementById("gallery")?.dataset.id;

applyAsTheyChange(byId("filters"));

function say(sentences: string[], isFault = false): void {
  const verdict = byId("verdict");
  verdict.hidden = false;
  verdict.classList.toggle("problem", isFault);
  verdict.replaceChildren(
    ...sentences.map((textContent) => Object.assign(document.createElement("p"), { textContent })),
  );
}

function check() {
  if (galleryId) return api.GET("/api/galleries/{id}/log/check/", withId(galleryId));
  return caseId ? api.GET("/api/cases/{id}/log/check/", withId(caseId)) : api.GET("/api/log/check/");
}

onAction("check-log", async () => {
  say(["Checking every entry…"]);
  const { intact, length, sha256, faults } = (await check().finally(() => (byId("verdict").hidden = true)))
    .data!;
  if (!intact) return say(["This log was altered outside frweb.", ...faults], true);
  say([
    `The log is intact up to entry ${length}: none was edited, removed or reordered.`,
    `Its last hash is ${sha256}. Keep it elsewhere, as proof against a later rewriting.`,
  ]);
});
