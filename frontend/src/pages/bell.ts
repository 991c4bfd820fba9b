import { showUnread } from "../team/bell";

const POLL_MS = 30_000;

function poll(): void {
  if (!document.hidden) void showUnread();
}

setInterval(poll, POLL_MS);
document.addEventListener("visibilitychange", poll);
