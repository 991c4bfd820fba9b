import { openAnnotator, type Start } from "../annotator/annotator";
import { messageOf } from "../model/failures";
import { mountTeam } from "../team";
import { showProblem } from "../ui/actions";
import { byId } from "../ui/elements";

try {
  const host = await openAnnotator(JSON.parse(byId("start").textContent) as Start);
  for (const part of document.querySelectorAll<HTMLElement>("[data-awaits-annotation]")) part.inert = false;
  byId("canvas").focus({ preventScroll: true });
  mountTeam(host);
} catch (error) {
  showProblem(`${messageOf(error)} Reload the page to try again.`);
} finally {
  byId("loading").hidden = true;
}
