import { api, withId } from "../api/client";
import { confirmPerson, recoverPerson, wireEvidence } from "../evidence/actions";
import { textOf, ticked } from "../evidence/forms";
import { onAction, onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";
import { acceptFiles, isUploading } from "../ui/uploads";

const caseId = byId("case").dataset.id!;
const filters = byId<HTMLFormElement>("evidence-filters");

wireEvidence();
if (document.getElementById("uploads")) {
  wireTicks();
  acceptFiles(caseId, () => {
    for (const field of filters.querySelectorAll<HTMLInputElement>("[type=search], select")) field.value = "";
    for (const box of filters.querySelectorAll<HTMLInputElement>(":checked:is(input)")) box.checked = false;
    byId("evidence-bar").hidden = false;
    return filter(); // new files are on the first page of the whole list
  });
}

/** In place, since leaving the page would break off the uploads. */
function filter(): Promise<void> {
  const asked = [...new FormData(filters)].filter(([, value]) => value) as string[][];
  history.replaceState(null, "", asked.length ? `?${new URLSearchParams(asked)}` : location.pathname);
  return refresh();
}

filters.addEventListener("input", () => void filter());
onSubmit(filters, filter);

function wireTicks(): void {
  const form = byId<HTMLFormElement>("chosen-faces");
  const count = () => {
    const { length } = ticked("face");
    form.hidden = !length;
    byId("chosen-count").textContent = length === 1 ? "1 face ticked" : `${length} faces ticked`;
  };
  byId("exhibits").addEventListener("change", count);
  new MutationObserver(count).observe(byId("exhibits"), { childList: true });
  form.addEventListener("reset", () => {
    for (const box of document.querySelectorAll<HTMLInputElement>("[name=face]")) box.checked = false;
    count();
  });
  onSubmit(form, async () => {
    const body = { faces: ticked("face"), label: textOf(form, "label") };
    const send = (overrule: boolean) =>
      api.POST("/api/cases/{id}/persons/", { ...withId(caseId), body: { ...body, overrule } });
    if (!(await confirmPerson(send))) return;
    form.reset();
    await refresh();
    byId("persons").scrollIntoView({ block: "nearest" });
  });
}

onAction("recover", async (id) => {
  const { data } = await api.POST("/api/faces/{id}/recoveries/", withId(id));
  await refresh();
  // With other faces to pick or files on their way, the stages show here instead.
  if (document.querySelectorAll(".faces li").length === 1 && !isUploading()) location.assign(data!.page);
});
onAction("recover-person", recoverPerson);
onAction("retry-recovery", (id) => api.POST("/api/recoveries/{id}/retry/", withId(id)).then(refresh));

// A box on the photo presses its face's button.
byId("exhibits").addEventListener("click", ({ target }) => {
  const buttonId = (target as Element).closest<SVGElement>("[data-presses]")?.dataset.presses;
  const button = buttonId ? document.getElementById(buttonId) : null;
  button?.focus();
  button?.click();
});
