import { api, withId } from "../api/client";
import type { View } from "../model/view";
import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh, watch } from "../ui/live";
import { Controls } from "../viewer/controls";
import { wireSaving } from "../viewer/picture";
import { openStage } from "../viewer/stage";
import type { Viewer } from "../viewer/viewer";

function link(left: Viewer, right: Viewer): void {
  const linked = byId<HTMLInputElement>("linked");
  left.addEventListener("move", () => linked.checked && right.follow(left));
  right.addEventListener("move", () => linked.checked && left.follow(right));
  linked.addEventListener("change", () => linked.checked && left.setView(left.camera));
}

onAction("make-counterpart", (id) => api.POST("/api/recoveries/{id}/counterpart/", withId(id)).then(refresh));
watch();

const opened = await Promise.all([...document.querySelectorAll<HTMLElement>(".viewer")].map(openStage));
const [first, ...rest] = opened.filter((viewer) => viewer !== null);
if (first) {
  if (rest[0]) link(first, rest[0]);
  const photoViews = JSON.parse(byId("photo-views").textContent) as View[];
  new Controls([first, ...rest], (viewer) => photoViews[opened.indexOf(viewer)]!);
  wireSaving([first, ...rest]);
}
