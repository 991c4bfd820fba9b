import { api, withId } from "../api/client";
import { byId, within } from "../ui/elements";
import { onDialog, openDialog } from "./dialogs";

/** Opens the dialog for these faces, or for this many of those that are not assigned. */
export function askToAssign(caseId: string, faces: string[] | number, then: () => Promise<unknown>): void {
  const count = typeof faces === "number" ? faces : faces.length;
  const form = within<HTMLFormElement>(byId("assign"), "form");
  const how = byId<HTMLFieldSetElement>("assign-how");
  const share = within<HTMLInputElement>(form, '[value="share"][name="how"]');
  const showChoices = () => {
    how.hidden = how.disabled = new FormData(form).getAll("assignee").length < 2;
    share.disabled = count === 1;
    if (share.disabled) within<HTMLInputElement>(form, '[value="independent"][name="how"]').checked = true;
  };
  form.reset();
  form.onchange = showChoices;
  showChoices();
  byId("assign-title").textContent = count === 1 ? "Assign this face" : `Assign ${count} faces`;
  onDialog("assign", async (fields) => {
    const assignees = fields.getAll("assignee") as string[];
    if (!assignees.length) throw new Error("Choose at least one person.");
    const body = {
      assignees,
      faces: typeof faces === "number" ? undefined : faces,
      independent: fields.get("how") === "independent",
      note: fields.get("note") as string,
    };
    await api.POST("/api/cases/{id}/tasks/", { ...withId(caseId), body });
    await then();
  });
  openDialog("assign");
}
