import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

const UPDATE_MS = 10_000;

onAction("cancel-job", async (id) => {
  const asked = {
    question: `Cancel the job ${byId(`cancel-${id}`).dataset.job}?`,
    consequence: "Whoever asked for it will see that you did, and can ask again.",
    verb: "Cancel the job",
    refusal: "Keep the job",
  };
  if (!(await confirmed(asked))) return;
  try {
    await api.POST("/api/site-jobs/{id}/cancel/", withId(id));
  } finally {
    await refresh();
  }
  byId("jobs").focus({ preventScroll: true });
});

setInterval(() => {
  if (byId<HTMLInputElement>("following").checked && !document.hidden) void refresh();
}, UPDATE_MS);
