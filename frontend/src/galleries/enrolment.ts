import { api, multipart, withId } from "../api/client";
import { onDialog } from "../team/dialogs";
import { inTurn, onAction } from "../ui/actions";
import { refresh } from "../ui/live";

export function wireEnrolment(gallery: string, enrolment: string): void {
  const own = withId(enrolment);
  onAction("resume-enrolment", () => api.POST("/api/enrolments/{id}/resume/", own).then(refresh));
  onDialog("cancel-enrolment", () => api.POST("/api/enrolments/{id}/cancel/", own).then(refresh));
  onDialog("delete-enrolment", async () => {
    await api.DELETE("/api/enrolments/{id}/", own);
    location.assign(`/galleries/${gallery}/enrolments/`);
  });
  onDialog("take-central-faces", () => api.POST("/api/enrolments/{id}/central-faces/", own).then(refresh));
  document.addEventListener("change", ({ target }) => {
    const input = target as HTMLInputElement;
    const [item, file] = [input.dataset.replaces, input.files?.[0]];
    if (!item || !file) return;
    input.value = "";
    const options = { ...withId(item), ...multipart({}, file) };
    inTurn(() => api.POST("/api/enrolment-items/{id}/file/", options).then(refresh));
  });
  onAction("choose-face", async (choice) => {
    const [item, face] = choice.split(" ");
    const body = { face: face ? Number(face) : null };
    await api.POST("/api/enrolment-items/{id}/face/", { ...withId(item!), body }).then(refresh);
    // Not on the next face, where a key that is held down would choose it.
    document.getElementById("held-heading")?.focus({ preventScroll: true });
  });
}
