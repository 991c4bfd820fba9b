import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { onAction, onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

const caseId = byId("case").dataset.id!;

onAction("remove-member", (id) => api.DELETE("/api/members/{id}/", withId(id)).then(refresh));

onSubmit(document.getElementById("add-member"), async () => {
  const username = byId<HTMLInputElement>("username");
  const role = byId<HTMLSelectElement>("role").value as components["schemas"]["Member"]["role"];
  await api.POST("/api/cases/{id}/members/", { ...withId(caseId), body: { username: username.value, role } });
  username.value = "";
  await refresh();
});
