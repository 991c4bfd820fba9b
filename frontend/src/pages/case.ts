import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh, watch } from "../ui/live";
import { acceptPhotos, isUploading } from "../ui/uploads";

const caseId = byId("case").dataset.id!;

if (document.getElementById("photos")) {
  acceptPhotos(caseId, () => {
    history.replaceState(null, "", location.pathname); // new photos are on the first page
    return refresh();
  });
}

onAction("recover", async (id) => {
  const { data } = await api.POST("/api/faces/{id}/recoveries/", withId(id));
  await refresh();
  // With other faces to pick or photos on their way, the stages show here instead.
  if (document.querySelectorAll(".faces li").length === 1 && !isUploading()) location.assign(data!.page);
});
onAction("retry-search", (id) => api.POST("/api/exhibits/{id}/retry/", withId(id)).then(refresh));
onAction("retry-recovery", (id) => api.POST("/api/recoveries/{id}/retry/", withId(id)).then(refresh));

// A box on the photo presses its face's button.
byId("exhibits").addEventListener("click", ({ target }) => {
  const buttonId = (target as Element).closest<SVGElement>("[data-presses]")?.dataset.presses;
  const button = buttonId ? document.getElementById(buttonId) : null;
  button?.focus();
  button?.click();
});

watch();
