import { api } from "../api/client";
import { byId, within } from "../ui/elements";

/** If the count cannot be fetched, the last one stays. */
export async function showUnread(): Promise<void> {
  const reply = await api.GET("/api/notifications/unread/").catch(() => null);
  if (!reply?.data) return;
  within(byId("unread"), "span").textContent = String(reply.data.count);
  byId("unread").hidden = !reply.data.count;
}
