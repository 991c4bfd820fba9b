import { mountBench } from "../comparison";
import type { Bench, Marker } from "../comparison/host";
import { onClick, onDialog, openDialog } from "../team/dialogs";
import { attempt, onAction, showProblem } from "../ui/actions";
import { byId } from "../ui/elements";
import { Kept } from "../ui/kept";
import { same, type Opinion, type TiedMarker } from "./opinion";
import { Saver } from "./saver";
import { sign, storeOf, type Start } from "./server";
import { activeComponent, goToGap, showSheet, wireSheet, wordsFor } from "./sheet";
import { showStatus } from "./status";

/** Joins the bench and the worksheet to the server, and lets the opinion be signed. */
export function startEditing(start: Start): { bench: Bench; saver: Saver } {
  const kept = new Kept<{ base: Opinion; sent?: Opinion | null; mine: Opinion }>(
    [start.user, start.id],
    crypto.randomUUID(),
  );
  let onBench = start.saved.content.markers;
  // Of removed markers too, which the bench's Undo brings back.
  const ties = new Map<number, string>();
  const tie = (marker: Marker) => tied(marker, ties.get(marker.number) ?? activeComponent());
  const show = () => {
    const { content, saved, hasUnsent, unanswered: sent } = saver;
    for (const { number, component } of content.markers) ties.set(number, component);
    showSheet(content);
    if (!same(onBench, content.markers)) bench.setMarkers((onBench = content.markers));
    showStatus(saver, kept.keep(hasUnsent ? { base: saved.content, sent, mine: content } : null));
  };
  const saver = new Saver(start.saved, storeOf(start), show);
  const bench = mountBench(byId("comparison"), {
    markers: onBench,
    readOnly: false,
    onMarkers: (markers) => saver.edit((content) => (content.markers = onBench = markers.map(tie))),
  });

  wireSheet((change) => {
    showProblem("");
    saver.edit(change);
  });
  for (const { base, sent, mine } of kept.take()) {
    if (sent) saver.recover(base, sent);
    saver.recover(sent ?? base, mine);
  }
  show();
  onClick("#dismiss", () => {
    saver.clashes = [];
    show();
  });
  wireLeaving(saver);
  wireSigning(start, saver);
  return { bench, saver };
}

function tied({ number, questioned, reference }: Marker, component: string): TiedMarker {
  // The server keeps hundredths of a pixel. More would make a saved marker look changed.
  const rounded = ({ x, y }: Marker["reference"]) => ({ x: Number(x.toFixed(2)), y: Number(y.toFixed(2)) });
  return { number, component, questioned: rounded(questioned), reference: rounded(reference) };
}

function wireLeaving(saver: Saver): void {
  // Before leaving for another tab, and on coming back. A failure to save shows in the status.
  for (const kind of ["blur", "focus"]) addEventListener(kind, () => void saver.sync().catch(() => {}));
  addEventListener("beforeunload", (event) => {
    if (saver.hasUnsent) event.preventDefault();
  });
  onClick("a[href]:not([target], [download])", (link, event) => {
    if (!saver.hasUnsent || saver.failure || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    attempt(() => saver.sync().then(() => location.assign((link as HTMLAnchorElement).href)));
  });
}

function wireSigning(start: Start, saver: Saver): void {
  // What is signed is what the dialog showed, whatever another tab saves meanwhile.
  let shownVersion = 0;
  onAction("ask-to-sign", async () => {
    await saver.sync();
    const gap = goToGap(saver.content);
    if (gap) throw new Error(gap);
    shownVersion = saver.saved.version;
    byId("signed-conclusion").textContent = wordsFor("conclusion", saver.content.conclusion);
    byId("signed-tally").textContent = tallyOf(saver.content);
    openDialog("sign");
  });
  onDialog("sign", async (fields) => {
    await sign(start, shownVersion, (fields.get("prior_knowledge") ?? "") as string);
    location.reload();
  });
}

function tallyOf({ worksheet, markers }: Opinion): string {
  const findings = Object.values(worksheet).map(({ finding }) => finding);
  const counted = [...new Set(findings)].map(
    (finding) => `${wordsFor("skin", finding)}: ${findings.filter((each) => each === finding).length}`,
  );
  return [...counted, `Markers: ${markers.length}`].join(" · ");
}
