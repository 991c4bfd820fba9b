import { api, Refusal, withId } from "../api/client";
import { attempt, onAction, onSubmit } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId, within } from "../ui/elements";
import { refresh } from "../ui/live";
import { confirmPerson, recoverPerson } from "./actions";
import { tell } from "./boxes";
import { textOf, ticked } from "./forms";
import type { Player } from "./player";

export const chosenTrack = () => byId("track-title").dataset.track ?? "";

/** Puts a track in the side panel. `address` is its page, which differs from this one in its query alone. */
export function choose(address: string): Promise<void> {
  history.replaceState(null, "", address);
  return refresh();
}

/** The list of tracks, and the buttons of the chosen one. */
export function wireTracks(videoId: string, player: Player): void {
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest<HTMLAnchorElement>("a[data-choice]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    player.goTo(Number(link.hash.slice(1)));
    // On a narrow screen the track's panel is below the whole list.
    byId(matchMedia("(width < 1000px)").matches ? "track-title" : "player").scrollIntoView({
      block: "center",
    });
    void choose(link.href);
  });

  const findAll = (body: { first: number; last?: number }) =>
    api.POST("/api/exhibits/{id}/trackings/", { ...withId(videoId), body }).then(refresh);
  onAction("find-all", () => findAll({ first: 0 }));
  onRange("stretch", player, (first, last) => findAll({ first, last }), player.last);

  onRange("dropping", player, async (first, last, form) => {
    const { sightings } = (await api.GET("/api/tracks/{id}/", withId(chosenTrack()))).data!;
    const frames = sightings.map((each) => each.frame).filter((frame) => first <= frame && frame <= last);
    if (!frames.length) throw new Error("The track holds none of these frames.");
    await drop(frames, !textOf(form, "back"));
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.name === "offer")) return;
    const dropped = !target.checked;
    const change = async () => {
      let isDone = false;
      try {
        if (dropped && !(await mayWithdraw("Drop this frame?", "Drop it"))) return;
        await drop([Number(target.value)], dropped);
        isDone = true;
      } finally {
        if (!isDone) target.checked = dropped;
      }
    };
    attempt(change, `offer ${target.value}`);
  });

  onAction("split", async (id) => {
    if (!(await mayWithdraw("Split the track here?", "Split it"))) return;
    const { data } = await api.POST("/api/tracks/{id}/split/", {
      ...withId(id),
      body: { frame: player.shown },
    });
    tell(`From frame ${data!.first} on, it is now track ${data!.number}`);
    await refresh();
  });
  onAction("join", join);
  onAction("integrate", integrate);
  onAction("integrate-again", async (id) => {
    const consequence = "The present picture is withdrawn, and whatever was made from it says so.";
    if (await confirmed({ question: "Integrate the track again?", consequence, verb: "Integrate" }))
      await integrate(id);
  });
  onAction("take-track", takeFrames);
  onAction("recover-person", recoverPerson);
  onAction("recover-face", async (id) =>
    location.assign((await api.POST("/api/faces/{id}/recoveries/", withId(id))).data!.page),
  );
}

/** A dialog that asks for two frames. It opens on the frame that is on screen. */
function onRange(
  id: string,
  player: Player,
  action: (first: number, last: number, form: HTMLFormElement) => Promise<unknown>,
  last?: number,
): void {
  const form = document.querySelector<HTMLFormElement>(`#${id} form`);
  if (!form) return;
  document.addEventListener("click", ({ target }) => {
    if (!(target as Element).closest(`[data-opens="${id}"]`)) return;
    form.reset();
    byId<HTMLInputElement>(`${id}-first`).valueAsNumber = player.shown;
    byId<HTMLInputElement>(`${id}-last`).valueAsNumber = last ?? player.shown;
    byId<HTMLDialogElement>(id).showModal();
  });
  within(form, "[data-closes]").addEventListener("click", () => byId<HTMLDialogElement>(id).close());
  onSubmit(form, async () => {
    await action(Number(textOf(form, "first")), Number(textOf(form, "last")), form);
    byId<HTMLDialogElement>(id).close();
  });
}

async function mayWithdraw(question: string, verb: string): Promise<boolean> {
  const consequence =
    "If the track's picture rests on a frame that it loses, the picture is withdrawn, and its searches and recoveries say so.";
  return !("isUsed" in byId("track-title").dataset) || confirmed({ question, consequence, verb });
}

function drop(frames: number[], dropped: boolean): Promise<void> {
  return api
    .POST("/api/tracks/{id}/drop/", { ...withId(chosenTrack()), body: { frames, dropped } })
    .then(refresh);
}

async function integrate(id: string): Promise<void> {
  await choose((await api.POST("/api/tracks/{id}/integrate/", withId(id))).data!.page);
}

async function join(track: string): Promise<void> {
  const send = (overrule: boolean) =>
    api.POST("/api/tracks/{id}/join/", { ...withId(chosenTrack()), body: { track, overrule } }).then(refresh);
  try {
    await send(false);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) throw error;
    const consequence = `${error.message} One picture of two people is nobody's, and may resemble a third. The log records it.`;
    if (await confirmed({ question: "Are they one person?", consequence, verb: "Join them" }))
      await send(true);
  }
}

async function takeFrames(id: string): Promise<void> {
  const frames = ticked("offer").map(Number);
  if (!frames.length) throw new Error("Tick at least one frame.");
  const heads = [...document.querySelectorAll<HTMLImageElement>(".offers li:has(:checked) img")];
  if (heads.some((head) => !head.naturalWidth)) throw new Error("Wait until you can see each ticked frame.");
  tell(`Taking ${frames.length === 1 ? "the frame" : `${frames.length} frames`}`);
  const taking = confirmPerson((overrule) =>
    api.POST("/api/tracks/{id}/person/", { ...withId(id), body: { frames, overrule } }),
  );
  const person = (await taking.finally(() => tell("")))?.data;
  if (person) location.assign(`/cases/${person.case}/?person=${person.id}`);
}
