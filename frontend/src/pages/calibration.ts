import { api } from "../api/client";
import { textOf } from "../evidence/forms";
import { onAction, onSubmit } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId } from "../ui/elements";
import { refresh, watch } from "../ui/live";

onAction("use-calibration", async (id) => {
  const unmeasured = id ? Number(byId(`use-${id}`).dataset.unmeasured) : 0;
  const consequence = `It has no error rates for ${unmeasured} of the conditions, so such faces will be “unsuitable”.`;
  const asked = { question: "Use this calibration?", consequence, verb: "Use it" };
  if (unmeasured && !(await confirmed(asked))) return;
  await api.PUT("/api/calibrations/in-use/", { body: { calibration: id || null } });
  await refresh();
});

const form = byId<HTMLFormElement>("measure");
onSubmit(form, async () => {
  const body = { gallery: textOf(form, "gallery"), description: textOf(form, "description") };
  await api.POST("/api/calibrations/", { body });
  form.reset();
  history.replaceState(null, "", location.pathname);
  await refresh();
});
watch();
