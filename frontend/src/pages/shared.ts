import { api, Refusal, withId } from "../api/client";
import { attempt, onAction, onSubmit, showProblem } from "../ui/actions";
import { byId, download, within } from "../ui/elements";
import { messageOf } from "../model/failures";

const id = byId("shared").dataset.id!;
const password = byId<HTMLInputElement>("password");
let bearer = "";

const isRefusedWith = (status: number, error: unknown) => error instanceof Refusal && error.status === status;

/** The token and the pass travel in a body and a header, never in an address that a server might log. */
async function admit() {
  const body = { token: location.hash.slice(1), password: password.value };
  const face = (await api.POST("/api/shared/{id}/", { ...withId(id), body })).data!;
  bearer = face.bearer;
  return face;
}

async function fetchFile(name: string): Promise<Blob> {
  const get = async () => {
    const options = { params: { path: { id, name } }, headers: { Authorization: `Bearer ${bearer}` } };
    return (await api.GET("/api/shared/{id}/{name}", { ...options, parseAs: "blob" })).data!;
  };
  // A pass is short-lived.
  return get().catch((error: unknown) => {
    if (!isRefusedWith(404, error)) throw error;
    return admit().then(get);
  });
}

const addressOf = async (name: string) => URL.createObjectURL(await fetchFile(name));

/** The viewer uncovers its still pictures if WebGL is missing or is lost. Only then are they fetched. */
function fetchStillsWhenShown(cover: HTMLElement): void {
  const stills = [...cover.querySelectorAll("img")].map((still) => {
    const name = still.getAttribute("src")!;
    still.removeAttribute("src");
    return [still, name] as const;
  });
  const watcher = new MutationObserver(() => {
    watcher.disconnect();
    void (async () => {
      for (const [still, name] of stills) still.src = await addressOf(name);
    })().catch((error: unknown) => showProblem(messageOf(error)));
  });
  watcher.observe(cover, { attributeFilter: ["hidden"] });
}

async function open(): Promise<void> {
  const face = await admit();
  byId("unlock").hidden = true;
  const viewer = byId<HTMLTemplateElement>("viewer-template").content; // inert until it is in the page
  within(viewer, "canvas").dataset.model = await addressOf("face.glb");
  fetchStillsWhenShown(within(viewer, ".viewer-failed"));
  byId("shared-face").replaceChildren(viewer);
  byId("observed").textContent = String(face.observed_percent);
  byId("about").hidden = false;
  byId("doubtful").hidden = !face.is_doubtful;
  byId("mostly-average").hidden = !face.is_mostly_average || face.is_doubtful;
  byId("download").hidden = !face.allows_download;
  const day = new Date(face.expires_at).toLocaleDateString("en-GB", { dateStyle: "medium" });
  byId("until").textContent = `Expires ${day}.`;
}

const opening = byId("opening");
function tryToOpen(): Promise<void> {
  opening.hidden = false;
  return open().finally(() => (opening.hidden = true));
}

onSubmit(byId("unlock"), tryToOpen);
onAction("download", async () => download(await fetchFile("reconstruction.glb"), "reconstruction.glb"));
addEventListener("hashchange", () => location.reload());
attempt(async () => {
  if (!location.hash) {
    opening.hidden = true;
    throw new Error("This link is cut short. Copy all of it, with the part after #.");
  }
  await tryToOpen().catch((error: unknown) => {
    if (!isRefusedWith(403, error)) throw error;
    byId("unlock").hidden = false;
    password.focus();
  });
});
