import { api, withId } from "../api/client";
import { onClick, onDialog, openDialog } from "../team/dialogs";
import { inTurn } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh } from "../ui/live";

/** `causes` is null while nobody is chosen. */
function showExposure(causes: string[] | null): void {
  const isExposed = Boolean(causes?.length);
  byId("would-be-blind").hidden = causes?.length !== 0;
  byId("would-not-be-blind").hidden = !isExposed;
  byId("exposure").textContent = causes?.join(" ") ?? "";
  Object.assign(byId("accept-not-blind"), { required: isExposed, checked: false });
}

export function wireVerification(examinationId: string): void {
  const checkChosen = async () => {
    showExposure(null);
    const verifier = byId<HTMLSelectElement>("verifier").value;
    if (!verifier) return;
    const params = { path: { id: examinationId }, query: { verifier } };
    showExposure((await api.GET("/api/examinations/{id}/exposure/", { params })).data!.exposure);
  };
  document.getElementById("colleagues")?.addEventListener("change", () => inTurn(checkChosen));
  onDialog("assign", async (fields) => {
    const body = {
      verifier: fields.get("verifier") as string,
      accept_not_blind: fields.has("accept_not_blind"),
    };
    try {
      await api.POST("/api/examinations/{id}/verifications/", { ...withId(examinationId), body });
    } catch (error) {
      await checkChosen(); // they may have opened the case since the dialog asked
      throw error;
    }
    showExposure(null);
    await refresh();
  });

  let withdrawn = "";
  onClick('[data-action="ask-to-withdraw"]', ({ dataset }) => {
    withdrawn = dataset.id!;
    openDialog("withdraw");
  });
  onDialog("withdraw", async (fields) => {
    const body = { reason: fields.get("reason") as string };
    await api.POST("/api/verifications/{id}/withdraw/", { ...withId(withdrawn), body });
    await refresh();
  });
}
