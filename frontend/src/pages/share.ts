import { api, withId } from "../api/client";
import { textsOf } from "../galleries/fields";
import { onAction, onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

onAction("revoke-share-link", (id) => api.DELETE("/api/share-links/{id}/", withId(id)).then(refresh));

const form = document.querySelector<HTMLFormElement>("#share-form");
if (form) wireDialog(form);

function wireDialog(form: HTMLFormElement): void {
  const dialog = byId("share-dialog");
  const address = byId<HTMLInputElement>("share-url");
  const frame = byId<HTMLTextAreaElement>("share-frame");
  const askForSite = () => {
    const isOff = !byId<HTMLInputElement>("share-embeds").checked;
    Object.assign(byId("share-site"), { hidden: isOff, disabled: isOff });
  };
  /** The new link, or with none the form again. */
  const show = (url = "", isEmbeddable = false) => {
    form.hidden = byId("share-make").hidden = Boolean(url);
    byId("share-made").hidden = !url;
    address.value = url;
    frame.hidden = !isEmbeddable;
    frame.value = `<iframe src="${url}" title="A 3D face reconstruction" width="480" height="640"></iframe>`;
  };

  byId("share-embeds").addEventListener("change", askForSite);
  dialog.addEventListener("close", () => show());
  onSubmit(form, async () => {
    const fields = new FormData(form);
    const { secret, days, ...texts } = textsOf(fields, "recipient", "secret", "days", "embedding_site");
    const body = {
      ...texts,
      password: secret,
      days: Number(days),
      allows_download: fields.has("allows_download"),
    };
    const { data } = await api.POST("/api/recoveries/{id}/share-links/", {
      ...withId(dialog.dataset.recovery!),
      body,
    });
    show(data!.url, Boolean(data!.embedding_site));
    byId("share-note").textContent = secret ? "Send its password by another way than the link." : "";
    address.focus();
    address.select();
    form.reset();
    askForSite();
    await refresh();
  });
  onAction("copy-share-link", async () => {
    await navigator.clipboard.writeText(address.value);
    byId("share-note").textContent = "Copied.";
  });
}
