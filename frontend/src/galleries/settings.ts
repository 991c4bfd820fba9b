import { api, withId } from "../api/client";
import { onDialog } from "../team/dialogs";
import { inTurn, onAction, onSubmit } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";
import { textsOf } from "./fields";

type Role = "manager" | "searcher";

const LEAVING = {
  question: "End your own access?",
  consequence: "You will no longer see this gallery.",
  verb: "End access",
};
const STEPPING_DOWN = {
  question: "Change your own role?",
  consequence: "You will no longer manage this gallery.",
  verb: "Change role",
};

export function wireList(): void {
  onDialog("new-gallery", async (fields) => {
    const { data } = await api.POST("/api/galleries/", { body: textsOf(fields, "name", "purpose") });
    location.assign(data!.page);
  });
  for (const form of document.querySelectorAll<HTMLFormElement>("[data-appoints]")) {
    onSubmit(form, async () => {
      const body = textsOf(new FormData(form), "username");
      await api.POST("/api/galleries/{id}/manager/", { ...withId(form.dataset.appoints!), body });
      location.reload();
    });
  }
}

export function wireSettings(gallery: string): void {
  onAction("resume-renewal", () => api.POST("/api/galleries/{id}/renewal/", withId(gallery)).then(refresh));
  onDialog("remove-gallery", async () => {
    await api.DELETE("/api/galleries/{id}/", withId(gallery));
    location.assign("/galleries/");
  });
  const details = document.querySelector<HTMLFormElement>("#gallery-details");
  if (details?.querySelector("#save-state")) {
    wireDetails(gallery, details);
    wireAccess(gallery);
  }
}

function wireDetails(gallery: string, form: HTMLFormElement): void {
  const read = () => textsOf(new FormData(form), "name", "purpose");
  let saved = read();
  form.addEventListener("input", () => (byId("save-state").textContent = "Not saved"));
  onSubmit(form, async () => {
    const now = read();
    // Only what was edited here, so that a colleague's change to the other field stands.
    const body = {
      name: now.name === saved.name ? undefined : now.name,
      purpose: now.purpose === saved.purpose ? undefined : now.purpose,
    };
    const { data } = await api.PATCH("/api/galleries/{id}/", { ...withId(gallery), body });
    saved = now;
    byId("gallery").textContent = data!.name;
    byId("save-state").textContent = "Saved";
  });
}

function wireAccess(gallery: string): void {
  const form = byId<HTMLFormElement>("give-access");
  onSubmit(form, async () => {
    const { username, role } = textsOf(new FormData(form), "username", "role");
    await api.POST("/api/galleries/{id}/access/", {
      ...withId(gallery),
      body: { username, role: role as Role },
    });
    form.reset();
    await refresh();
  });
  onAction("end-access", async (id) => {
    const isOwn = "self" in byId(`access-${id}`).dataset;
    if (isOwn && !(await confirmed(LEAVING))) return;
    await api.DELETE("/api/gallery-access/{id}/", withId(id));
    if (isOwn) location.assign("/galleries/");
    else await refresh();
  });
  byId("accesses").addEventListener("change", ({ target }) => {
    const menu = target as HTMLSelectElement;
    const { id, self } = menu.closest("li")!.dataset;
    const body = { role: menu.value as Role };
    inTurn(async () => {
      try {
        if (self !== undefined && !(await confirmed(STEPPING_DOWN))) return;
        await api.PATCH("/api/gallery-access/{id}/", { ...withId(id!), body });
      } finally {
        await refresh(); // a menu whose change was refused goes back
      }
    });
  });
}
