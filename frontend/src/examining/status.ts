import { LOGGED_OUT, UNREACHABLE } from "../model/failures";
import { byId } from "../ui/elements";
import type { Clash } from "./opinion";
import type { Saver } from "./saver";
import { labelOf, wordsFor } from "./sheet";

function troubleOf(failure: string, isKept: boolean): string {
  const kept = isKept ? "Your work is kept in this browser" : "Keep this tab open: your work is only here";
  if (failure === LOGGED_OUT) return `Your login has ended. ${kept}, and is saved once you log in.`;
  if (failure === UNREACHABLE) return `The server cannot be reached. ${kept}, and is saved when it answers.`;
  return failure && `${failure} Your latest changes are not saved.`;
}

function describe({ field, dropped }: Clash): string {
  const kept = dropped === undefined ? "both are kept" : `it had “${wordsFor(field, dropped)}”; check yours`;
  return `${labelOf(field)} (${kept})`;
}

/** A live region is read out again whenever its text is set. */
function say(id: string, words: string): void {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

export function showStatus({ failure, hasUnsent, clashes }: Saver, isKept: boolean): void {
  const [state, words] = failure
    ? ["refused", "Not saved"]
    : hasUnsent
      ? ["saving", "Saving…"]
      : ["saved", "Saved"];
  byId("save-state").dataset.state = state;
  say("save-words", words);
  byId("trouble").hidden = !failure;
  say("trouble-words", troubleOf(failure, isKept));
  byId("log-in").hidden = failure !== LOGGED_OUT;
  byId("merged").hidden = clashes.length === 0;
  say(
    "merged-words",
    `Another tab changed the same things: ${[...new Set(clashes.map(describe))].join(", ")}.`,
  );
}
