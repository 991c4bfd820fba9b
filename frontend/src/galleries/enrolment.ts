import { api, withId } from "../api/client";
import { onAction } from "../ui/actions";
import { refresh } from "../ui/live";

const BYSTANDERS =
  "Where the person is not the most central large face, a bystander will be enrolled under their name. " +
  "Each photo will say that its face was not picked by eye.";

export function wireEnrolment(gallery: string, enrolment: string): void {
  const own = withId(enrolment);
  onAction("resume-enrolment", () => api.POST("/api/enrolments/{id}/resume/", own).then(refresh));
  onAction("cancel-enrolment", async () => {
    if (!confirm("Those who are enrolled by now stay. The remaining files will be deleted.")) return;
    await api.POST("/api/enrolments/{id}/cancel/", own).then(refresh);
  });
  onAction("delete-enrolment", async () => {
    if (!confirm("Those who are enrolled stay. The rejects, and photos that still wait, will be deleted."))
      return;
    await api.DELETE("/api/enrolments/{id}/", own);
    location.assign(`/galleries/${gallery}/enrolments/`);
  });
  onAction("take-central-faces", async () => {
    if (confirm(BYSTANDERS)) await api.POST("/api/enrolments/{id}/central-faces/", own).then(refresh);
  });
  onAction("choose-face", async (choice) => {
    const [item, face] = choice.split(" ");
    const body = { face: face ? Number(face) : null };
    await api.POST("/api/enrolment-items/{id}/face/", { ...withId(item!), body }).then(refresh);
    // Not on the next face, where a key that is held down would choose it.
    document.getElementById("held-heading")?.focus({ preventScroll: true });
  });
}
