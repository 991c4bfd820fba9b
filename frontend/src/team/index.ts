import type { Host } from "../annotator/host";
import { messageOf } from "../model/failures";
import { showProblem } from "../ui/actions";
import { byId } from "../ui/elements";
import { mountComments } from "./comments";
import { openDialogsOnClick } from "./dialogs";
import { mountDisagreement } from "./disagreement";
import { fetchParts } from "./parts";
import { mountExchange, mountQueue, mountSteps } from "./review";

const POLL_MS = 8000;
const AFTER_SAVE_MS = 400;
const LOCKED = "You have handed in your independent annotation. Take it back to change it.";

/** Starts the team's part of the annotator page. */
export function mountTeam(host: Host): void {
  let timer: number | undefined;
  let wasLocked = false;

  async function update(): Promise<void> {
    updateIn(POLL_MS);
    if (!(await fetchParts(host.faceId))) return;
    const { line, locked } = byId("team-live").dataset;
    const isLocked = Boolean(locked);
    if ((line || null) !== host.lineId || (wasLocked && !isLocked)) await host.reload();
    if (isLocked !== wasLocked) host.setReadOnly(isLocked ? LOCKED : null);
    wasLocked = isLocked;
    drawPins();
    await drawDisagreement();
  }

  function updateIn(delay: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      if (!document.hidden) update().catch((error: unknown) => showProblem(messageOf(error)));
    }, delay);
  }

  const drawPins = mountComments(host, update);
  const drawDisagreement = mountDisagreement(host);
  openDialogsOnClick();
  mountSteps(host, update);
  mountQueue(host);
  mountExchange(host, update);
  host.onSaved(() => updateIn(AFTER_SAVE_MS));
  document.addEventListener("visibilitychange", () => updateIn(0));
  updateIn(0);
}
