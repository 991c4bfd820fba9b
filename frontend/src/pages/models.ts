import { api, multipart, withId } from "../api/client";
import { onAction, onSubmit } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

onAction("use-model", (id) => api.PUT("/api/models/in-use/", { body: { model: id || null } }).then(refresh));
onAction("remove-model", async (id) => {
  const asked = { question: "Remove this face model?", consequence: "No recovery uses it.", verb: "Remove" };
  if (!(await confirmed(asked))) return;
  await api.DELETE("/api/models/{id}/", withId(id));
  await refresh();
});

onSubmit(byId("install"), async () => {
  const input = byId<HTMLInputElement>("model-file");
  const file = input.files![0]!;
  const limit = Number(input.dataset.maxMegabytes);
  if (file.size > limit * 1e6) throw new Error(`The file is over the limit of ${limit} MB.`);
  byId("installing").hidden = false;
  try {
    await api.POST("/api/models/", multipart({}, file));
  } finally {
    byId("installing").hidden = true;
  }
  input.value = "";
  await refresh();
});
