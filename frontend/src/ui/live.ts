import { Idiomorph } from "idiomorph";
import { patiently } from "../api/patience";
import { call } from "../api/plain";
import { UNREACHABLE } from "../model/failures";
import { onAction, showProblem } from "./actions";
import { byId } from "./elements";

const POLL_MS = 700;
const RETRY_MS = 3000;
let timer: number | undefined;
let latest = 0;

// The buttons that cancel what is pending, or try it again. Each names its own address.
onAction("change-job", (address) => call(address, "POST").then(refresh));

/** Keeps the page's [data-live] parts up to date for as long as any holds a [data-pending] element. */
export function watch(): void {
  if (document.querySelector("[data-pending]")) refreshIn(POLL_MS);
}

/** Fetches the page again and patches its live parts in place, which keeps focus and scrolling. */
export async function refresh(): Promise<void> {
  const turn = ++latest;
  const page = await fetchPage();
  if (turn !== latest) return;
  if (!page) {
    showProblem(UNREACHABLE);
    return refreshIn(RETRY_MS);
  }
  if (byId("problem").textContent === UNREACHABLE) showProblem("");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // It has become another page: a finished result, or the login form.
    if (!fresh) return location.reload();
    const focused = document.activeElement;
    await Idiomorph.morph(part, fresh);
    // A button that has become a link is another element with the same id.
    if (focused && !focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
  watch();
}

function refreshIn(delay: number): void {
  clearTimeout(timer);
  timer = window.setTimeout(() => void refresh(), delay);
}

async function fetchPage(): Promise<Document | null> {
  try {
    const reply = await patiently(new Request(location.href));
    return reply.status < 500 ? new DOMParser().parseFromString(await reply.text(), "text/html") : null;
  } catch {
    return null;
  }
}
