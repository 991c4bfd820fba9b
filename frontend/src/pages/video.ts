import { api, withId } from "../api/client";
import { confirmPerson, wireEvidence } from "../evidence/actions";
import { type Box, Boxes, tell } from "../evidence/boxes";
import { wireDialogs } from "../evidence/dialogs";
import { ticked } from "../evidence/forms";
import { Player } from "../evidence/player";
import { attempt, onAction } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

const videoId = byId("exhibit").dataset.id!;

wireEvidence();
wireDialogs(videoId);
if (document.getElementById("player")) wirePlayer();

function wirePlayer(): void {
  const canTrack = "canTrack" in byId("player").dataset;
  const boxes = new Boxes(videoId, (frame, box) => attempt(() => follow(frame, box)));
  const player = new Player(videoId, () => boxes.show(player.shown, canTrack && !player.isPlaying));
  const take = () => attempt(() => takeFrame(player.shown));
  player.goTo(Number(location.hash.slice(1)));

  const showTrack = () => void boxes.follow(byId("track-title").dataset.track ?? "");
  new MutationObserver(showTrack).observe(byId("side"), { subtree: true, childList: true, attributes: true });
  showTrack();

  byId("play").addEventListener("click", () => player.togglePlay());
  document.getElementById("take")?.addEventListener("click", take);
  document.addEventListener("click", ({ target }) => {
    const { step, frame } = (target as Element).closest("button")?.dataset ?? {};
    if (step) player.step(Number(step));
    if (frame) player.goTo(Number(frame));
  });
  document.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).closest("dialog, [type=number]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const action = {
      ArrowLeft: () => player.step(-stride),
      ArrowRight: () => player.step(stride),
      p: () => player.togglePlay(),
      t: canTrack ? take : undefined,
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  });
}

async function follow(frame: number, { x, y }: Box): Promise<void> {
  await api.POST("/api/exhibits/{id}/tracks/", { ...withId(videoId), body: { frame, x, y } });
  history.replaceState(null, "", location.pathname); // which shows the newest track
  await refresh();
}

async function takeFrame(frame: number): Promise<void> {
  await api.POST("/api/exhibits/{id}/frames/", { ...withId(videoId), body: { frames: [frame] } });
  tell(`Frame ${frame} is now evidence`);
  await refresh();
}

async function takePerson(trackId: string) {
  const frames = ticked("offer").map(Number);
  const unticked = document.querySelectorAll<HTMLInputElement>("[name=offer]:not(:checked)");
  const excluded = Array.from(unticked, (box) => Number(box.value));
  if (!frames.length) throw new Error("Tick at least one frame.");
  const heads = [...document.querySelectorAll<HTMLImageElement>(".offers li:has(:checked) img")];
  if (heads.some((head) => !head.naturalWidth)) throw new Error("Wait until you can see each ticked frame.");
  tell(`Taking ${frames.length === 1 ? "the frame" : `${frames.length} frames`}`);
  const taking = confirmPerson((overrule) =>
    api.POST("/api/tracks/{id}/person/", { ...withId(trackId), body: { frames, excluded, overrule } }),
  );
  return (await taking.finally(() => tell("")))?.data;
}

onAction("recover-track", async (id) => {
  const person = await takePerson(id);
  if (!person) return;
  const body = { inputs: person.taken.map((face) => ({ face })) };
  location.assign(
    (await api.POST("/api/cases/{id}/recoveries/", { ...withId(person.case), body })).data!.page,
  );
});
onAction("take-track", async (id) => {
  const person = await takePerson(id);
  if (person) location.assign(`/cases/${person.case}/?person=${person.id}`);
});
