import { Idiomorph } from "idiomorph";
import { api, Refusal, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { confirmed } from "../ui/confirming";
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

/** Says that faces are one person, and asks before it undoes a "Not this person". Undefined if declined. */
export async function confirmPerson<T>(send: (overrule: boolean) => Promise<T>): Promise<T | undefined> {
  try {
    return await send(false);
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409)) throw error;
    const consequence = `${error.message} If you join them, recoveries that mix them lose their warning. The log records it.`;
    const question = { question: "Are they one person after all?", consequence, verb: "Join them" };
    return (await confirmed(question)) ? send(true) : undefined;
  }
}

export async function recoverPerson(id: string): Promise<void> {
  const { data } = await api.POST("/api/persons/{id}/recoveries/", withId(id));
  location.assign(data!.page);
}
