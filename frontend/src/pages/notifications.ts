import { api, withId } from "../api/client";
import { showUnread } from "../team/bell";
import { onAction } from "../ui/actions";
import { refresh } from "../ui/live";

const show = () => Promise.all([refresh(), showUnread()]);
const mark = (is_read: boolean) => (id: string) =>
  api.PATCH("/api/notifications/{id}/", { ...withId(id), body: { is_read } }).then(show);

onAction("read", mark(true));
onAction("unread", mark(false));
onAction("read-all", () => api.DELETE("/api/notifications/unread/").then(show));
