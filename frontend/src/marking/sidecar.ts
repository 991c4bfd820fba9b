import { api, multipart, withId } from "../api/client";
import type { components } from "../api/schema";
import { attempt } from "../ui/actions";
import { within } from "../ui/elements";

export type Sidecar = components["schemas"]["Sidecar"];

/** The mask or landmark file of one source. The server checks it as soon as it is chosen. */
export class SidecarField {
  private readonly field: HTMLElement;
  current: Sidecar | undefined;

  constructor(
    private readonly part: HTMLElement,
    private readonly kind: Sidecar["kind"],
    private readonly faceId: string,
    first: Sidecar | undefined,
  ) {
    this.field = within(part, `[data-kind="${kind}"]`);
    const input = within<HTMLInputElement>(this.field, "input");
    const remove = within(this.field, "button");
    input.addEventListener("change", () => {
      const file = input.files?.[0];
      if (file) attempt(() => this.upload(file));
      input.value = "";
    });
    remove.addEventListener("click", () => {
      this.show(undefined);
      input.focus();
    });
    this.show(first);
  }

  private async upload(file: File): Promise<void> {
    const progress = within(this.field, "progress");
    const form = this.field.closest("form")!;
    progress.hidden = false;
    form.inert = true; // or a recovery could be asked for without this file
    try {
      const request = { ...withId(this.faceId), ...multipart({ kind: this.kind }, file) };
      this.show((await api.POST("/api/faces/{id}/sidecars/", request)).data);
    } finally {
      progress.hidden = true;
      form.inert = false;
      within(this.field, this.current ? "button" : "input").focus();
    }
  }

  private show(sidecar: Sidecar | undefined): void {
    this.current = sidecar;
    within(this.field, "label").hidden = Boolean(sidecar);
    within(this.field, ".chosen").hidden = !sidecar;
    within(this.field, ".clipped").textContent = sidecar?.name ?? "";
    if (this.kind === "landmarks") {
      const dots = sidecar?.points.map((point) => `M${point.join()}h0`) ?? [];
      within(this.part, "path.landmarks").setAttribute("d", dots.join(""));
      return;
    }
    within(this.part, "rect.given").toggleAttribute("hidden", !sidecar);
    if (!sidecar) return;
    within(this.part, "mask[id^=given] image").setAttribute("href", `/api/sidecars/${sidecar.id}/preview/`);
    // Two tints at once could not be told apart.
    const earlier = this.part.querySelector<HTMLInputElement>(".show-used");
    if (earlier) earlier.checked = false;
  }
}
