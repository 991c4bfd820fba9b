import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { refresh, watch } from "../ui/live";

onAction("retry-recovery", (id) => api.POST("/api/recoveries/{id}/retry/", withId(id)).then(refresh));
onAction("allow-mismatch", (id) =>
  api.POST("/api/recoveries/{id}/retry/", { ...withId(id), body: { allow_mismatch: true } }).then(refresh),
);
watch();
