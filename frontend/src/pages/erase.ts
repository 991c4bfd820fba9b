import { api, withId } from "../api/client";
import type { components } from "../api/schema";
import { textOf } from "../evidence/forms";
import { onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

type Reason = components["schemas"]["CaseErasureRequest"]["reason"];

const form = byId<HTMLFormElement>("erase");
const target = withId(form.dataset.id!);
const extent = document.querySelector<HTMLInputElement>("#with-others");

/** Returns what stays, as the server found it at that moment. */
async function erase(reason: Reason, typed: string): Promise<string[]> {
  if (form.dataset.kind === "case") {
    await api.POST("/api/cases/{id}/erasure/", { ...target, body: { reason, reference: typed } });
    return Array.from(byId("stays").children, (item) => item.textContent);
  }
  if (form.dataset.kind === "face") {
    // Never more than the page lists, which may lag behind the box.
    const with_others = Boolean(extent?.checked) && "withOthers" in byId("plan").dataset;
    const body = { reason, reference: typed, with_others };
    return (await api.POST("/api/faces/{id}/erasure/", { ...target, body })).data!.stays;
  }
  const body = { reason, number: Number(typed) || 0 };
  return (await api.POST("/api/gallery-people/{id}/erasure/", { ...target, body })).data!.stays;
}

extent?.addEventListener("change", () => {
  history.replaceState(null, "", extent.checked ? "?with_others=true" : location.pathname);
  void refresh();
});

onSubmit(form, async () => {
  const stays = await erase(textOf(form, "reason") as Reason, textOf(form, "typed"));
  byId("stayed").append(
    ...stays.map((textContent) => Object.assign(document.createElement("li"), { textContent })),
  );
  byId("asking").remove();
  byId("erased").hidden = false;
  byId("erased-heading").focus();
});
