import { Idiomorph } from "idiomorph";
import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { refresh, watch } from "../ui/live";

/** The buttons that the list of evidence and an exhibit's own page share. */
export function wireEvidence(): void {
  // A live update must not undo the user's ticks.
  Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name: string) => name !== "checked";
  for (const status of ["questioned", "known"] as const) {
    onAction(`mark-${status}`, (id) =>
      api.PATCH("/api/exhibits/{id}/", { ...withId(id), body: { status } }).then(refresh),
    );
  }
  onAction("retry-search", (id) => api.POST("/api/exhibits/{id}/retry/", withId(id)).then(refresh));
  onAction("measure", (id) => api.POST("/api/faces/{id}/measure/", withId(id)).then(refresh));
  onAction("separate", (id) => api.POST("/api/faces/{id}/separate/", withId(id)).then(refresh));
  watch();
}

export async function recoverPerson(id: string): Promise<void> {
  const { data } = await api.POST("/api/persons/{id}/recoveries/", withId(id));
  location.assign(data!.page);
}
