import { api, withId } from "../api/client";
import { wireEvidence } from "../evidence/actions";
import { type Box, Boxes, tell } from "../evidence/boxes";
import { wireDialogs } from "../evidence/dialogs";
import { Player } from "../evidence/player";
import { choose, chosenTrack, wireTracks } from "../evidence/tracks";
import { attempt } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

const videoId = byId("exhibit").dataset.id!;

wireEvidence();
wireDialogs(videoId);
if (document.getElementById("player")) wirePlayer();

function wirePlayer(): void {
  const canTrack = "canTrack" in byId("player").dataset;
  const boxes = new Boxes(videoId, (frame, box, isDrawn) => attempt(() => follow(frame, box, isDrawn)));
  const player = new Player(videoId, () => boxes.show(player.shown, canTrack && !player.isPlaying));
  const take = () => attempt(() => takeFrame(player.shown));
  player.goTo(Number(location.hash.slice(1)));

  const showTrack = () => void boxes.follow(chosenTrack(), byId("track-title").dataset.version);
  new MutationObserver(showTrack).observe(byId("side"), { subtree: true, childList: true, attributes: true });
  showTrack();
  wireTracks(videoId, player);
  if (canTrack) boxes.allowDrawing();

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

async function follow(frame: number, { x, y, size }: Box, isDrawn: boolean): Promise<void> {
  const body = { frame, x, y, size: isDrawn ? size : null };
  await choose((await api.POST("/api/exhibits/{id}/tracks/", { ...withId(videoId), body })).data!.page);
}

async function takeFrame(frame: number): Promise<void> {
  await api.POST("/api/exhibits/{id}/frames/", { ...withId(videoId), body: { frames: [frame] } });
  tell(`Frame ${frame} is now evidence`);
  await refresh();
}
