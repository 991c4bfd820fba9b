import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import type { Details } from "../model/details";
import { onDialog } from "../team/dialogs";
import { inTurn, onAction, onSubmit, wireDialogs } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { DetailsForm } from "../ui/details";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

type Role = components["schemas"]["Member"]["role"];
type Status = components["schemas"]["Case"]["status"];

const STEPPING_DOWN = {
  question: "Change your own role?",
  consequence: "You will no longer manage this case.",
  verb: "Change role",
};

const caseId = byId("case").dataset.id!;
const saved = JSON.parse(byId("saved").textContent) as Details;
const details = new DetailsForm(byId<HTMLFormElement>("details"), caseId, saved);

const setRole = (id: string, role: Role) =>
  api.PATCH("/api/members/{id}/", { ...withId(id), body: { role } });

/** For a change to what this user may do, which the whole page shows. */
async function saveAndReload(change: () => Promise<unknown>): Promise<void> {
  await details.save();
  await change();
  location.reload();
}

onAction("set-status", (status) =>
  saveAndReload(() =>
    api.PATCH("/api/cases/{id}/", { ...withId(caseId), body: { status: status as Status } }),
  ),
);
wireDialogs();
onSubmit(document.getElementById("retention"), () => {
  const body = { retain_until: byId<HTMLInputElement>("retain-until").value || null };
  return saveAndReload(() => api.PATCH("/api/cases/{id}/", { ...withId(caseId), body }));
});
const withReason = (fields: FormData) => ({
  ...withId(caseId),
  body: { reason: fields.get("reason") as string },
});
onDialog("place-hold", (fields) =>
  saveAndReload(() => api.POST("/api/cases/{id}/hold/", withReason(fields))),
);
onDialog("lift-hold", (fields) =>
  saveAndReload(() => api.POST("/api/cases/{id}/hold/lift/", withReason(fields))),
);
onAction("take-over", (id) => saveAndReload(() => setRole(id, "owner")));
onAction("remove-member", (id) => api.DELETE("/api/members/{id}/", withId(id)).then(refresh));
onAction("leave", async (id) => {
  const consequence = "You will no longer see this case.";
  if (!(await confirmed({ question: "Leave the case?", consequence, verb: "Leave" }))) return;
  await details.save();
  await api.DELETE("/api/members/{id}/", withId(id));
  location.assign("/");
});

byId("members").addEventListener("change", ({ target }) => {
  const menu = target as HTMLSelectElement;
  const role = menu.value as Role;
  const change = () => setRole(menu.dataset.member!, role);
  inTurn(async () => {
    try {
      if (!("self" in menu.dataset)) await change();
      else if (await confirmed(STEPPING_DOWN)) await saveAndReload(change);
    } finally {
      await refresh(); // a menu whose change was refused goes back
    }
  });
});

onSubmit(document.getElementById("add-member"), async () => {
  const username = byId<HTMLInputElement>("username");
  const role = byId<HTMLSelectElement>("role").value as Role;
  await api.POST("/api/cases/{id}/members/", { ...withId(caseId), body: { username: username.value, role } });
  username.value = "";
  await refresh();
});
