import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { textsOf } from "../galleries/fields";
import { onClick, onDialog } from "../team/dialogs";
import { wireDialogs } from "../ui/actions";
import { refresh, watch } from "../ui/live";

type Reason = components["schemas"]["CaseErasureRequest"]["reason"];

let chosen = withId("");

onClick("[data-case]", ({ dataset }) => {
  chosen = withId(dataset.case!);
  for (const place of document.querySelectorAll("[data-shows-code]")) place.textContent = dataset.code!;
});
wireDialogs();
onDialog("extend", (fields) =>
  api
    .POST("/api/overdue/{id}/extension/", { ...chosen, body: textsOf(fields, "retain_until") })
    .then(refresh),
);
onDialog("erase-ownerless", (fields) => {
  const { reason, code } = textsOf(fields, "reason", "code");
  return api
    .POST("/api/overdue/{id}/erasure/", { ...chosen, body: { reason: reason as Reason, code } })
    .then(refresh);
});
watch();
