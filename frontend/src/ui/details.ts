import { api, Refusal, withId } from "../api/client";
import { type Detail, type Details, DETAILS, detailsIn, differences, shown } from "../model/details";
import { onSubmit } from "./actions";
import { byId, within } from "./elements";
import { refresh } from "./live";

/** The form of a case's details. It sends only what was edited, so two people's edits merge. */
export class DetailsForm {
  constructor(
    private readonly form: HTMLFormElement,
    private readonly caseId: string,
    private saved: Details,
  ) {
    onSubmit(form, () => this.save());
    form.addEventListener("input", () => this.showState(""));
    addEventListener("beforeunload", (event) => this.edited().length && event.preventDefault());
  }

  async save(): Promise<void> {
    const edited = this.edited();
    if (!edited.length) return;
    const sent = this.typed();
    const changes = Object.fromEntries(edited.map((name) => [name, sent[name]]));
    try {
      const body = { ...changes, seen: { ...this.saved } };
      const { data } = await api.PATCH("/api/cases/{id}/", { ...withId(this.caseId), body });
      this.adopt(data as Details, differences(this.typed(), sent));
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 409)) throw error;
      await this.showTheirs(edited);
      throw new Error(`${error.message} Theirs is shown below yours. Save again to replace it.`, {
        cause: error,
      });
    }
    this.showState("Saved");
    await refresh();
  }

  private typed(): Details {
    return detailsIn(new FormData(this.form));
  }

  private edited(): Detail[] {
    return this.field("title").matches(":disabled") ? [] : differences(this.typed(), this.saved);
  }

  private field(name: Detail): HTMLInputElement {
    return within<HTMLInputElement>(this.form, `[name="${name}"]`);
  }

  private adopt(latest: Details, keep: Detail[]): void {
    this.saved = latest;
    for (const name of DETAILS) if (!keep.includes(name)) this.field(name).value = shown(latest[name]);
    for (const note of this.form.querySelectorAll(".theirs")) note.remove();
  }

  private async showTheirs(edited: Detail[]): Promise<void> {
    const latest = (await api.GET("/api/cases/{id}/", withId(this.caseId))).data as Details;
    const clashes = differences(latest, this.saved).filter((name) => edited.includes(name));
    this.adopt(latest, this.edited());
    for (const name of clashes) {
      const textContent = `Theirs: ${shown(latest[name]) || "(empty)"}`;
      this.field(name).after(
        Object.assign(document.createElement("p"), { className: "theirs", textContent }),
      );
    }
  }

  private showState(otherwise: string): void {
    byId("save-state").textContent = this.edited().length ? "Not saved yet" : otherwise;
  }
}
