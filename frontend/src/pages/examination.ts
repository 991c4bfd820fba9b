import { api, withId } from "../api/client";
import { mountBench } from "../comparison";
import { wireVerification } from "../examining/assigning";
import { startEditing } from "../examining/editing";
import type { Start } from "../examining/server";
import { onClick, onDialog } from "../team/dialogs";
import { wireDialogs } from "../ui/actions";
import { byId } from "../ui/elements";

const start = JSON.parse(byId("start").textContent) as Start;
const editing = start.canEdit ? startEditing(start) : null;
const place = document.getElementById("comparison"); // a verifier is not always shown the photos
const bench =
  editing?.bench ??
  (place && mountBench(place, { markers: start.saved.content.markers, readOnly: true, onMarkers() {} }));

wireDialogs();
onClick("#sheet [data-marker]", ({ dataset }) => bench?.select(Number(dataset.marker)));

const examinationId = document.getElementById("examination")?.dataset.id;
if (examinationId) wireVerification(examinationId);

const ENDINGS = {
  abandon: "/api/examinations/{id}/abandon/",
  decline: "/api/verifications/{id}/decline/",
} as const;
for (const [dialog, path] of Object.entries(ENDINGS))
  onDialog(dialog, async (fields) => {
    // Work that cannot be saved must not keep anyone from giving it up.
    await editing?.saver.sync().catch(() => {});
    await api.POST(path, { ...withId(start.id), body: { reason: fields.get("reason") as string } });
    location.reload();
  });
