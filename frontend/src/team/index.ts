import type { Host } from "../annotator/host";
import { messageOf } from "../model/failures";
import { showProblem, wireDialogs } from "../ui/actions";
import { mountComments } from "./comments";
import { mountDisagreement } from "./disagreement";
import { fetchParts } from "./parts";
import { mountExchange, mountQueue, mountSteps } from "./review";

const POLL_MS = 8000;
const AFTER_SAVE_MS = 400;

/** Starts the team's part of the annotator page. */
export function mountTeam(host: Host): void {
  let timer: number | undefined;

  async function update(): Promise<void> {
    updateIn(POLL_MS);
    if (!(await fetchParts(host.faceId))) return;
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
  wireDialogs();
  mountSteps(host, update);
  mountQueue(host);
  mountExchange(host, update);
  host.onSaved(() => updateIn(AFTER_SAVE_MS));
  document.addEventListener("visibilitychange", () => updateIn(0));
  updateIn(0);
}
