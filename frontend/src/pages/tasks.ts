import { api, multipart, withId } from "../api/client";
import { askToAssign } from "../team/assigning";
import { onClick, onDialog } from "../team/dialogs";
import { onAction, wireDialogs } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

const caseId = byId("case").dataset.id!;
const boxes = () => [...document.querySelectorAll<HTMLInputElement>('[name="face"]:enabled')];
const picked = () => boxes().flatMap((box) => (box.checked ? [box.value] : []));

function showPicked(): void {
  const all = document.querySelector<HTMLInputElement>("#pick-all");
  if (!all) return;
  const count = picked().length;
  all.checked = count > 0 && count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
  Object.assign(byId("assign-picked"), {
    disabled: !count,
    textContent: count ? `Assign ${count} selected` : "Assign selected",
  });
}

const update = () => refresh().then(showPicked);

byId("tasks").addEventListener("change", ({ target }) => {
  const { id, checked } = target as HTMLInputElement;
  if (id === "pick-all") for (const box of boxes()) box.checked = checked;
  showPicked();
});

onClick("#assign-picked", () => askToAssign(caseId, picked(), update));
onClick("#assign-rest", ({ dataset }) =>
  askToAssign(caseId, dataset.faces?.split(" ") ?? Number(dataset.count), update),
);
onAction("unassign", (id) => api.DELETE("/api/tasks/{id}/", withId(id)).then(update));

wireDialogs();
onDialog("import", async (fields) => {
  const upload = multipart({}, fields.get("file") as File);
  const { data } = await api.POST("/api/cases/{id}/imports/", { ...withId(caseId), ...upload });
  location.assign(`/imports/${data!.id}/`);
});
onDialog("export", (fields) => {
  // A link lets the browser write a ZIP of any size straight to the disk.
  const query = `approved_only=${fields.has("approved_only")}`;
  const href = `/api/cases/${caseId}/export/${fields.get("kind") as string}/?${query}`;
  Object.assign(document.createElement("a"), { href, download: "" }).click();
});
showPicked();
