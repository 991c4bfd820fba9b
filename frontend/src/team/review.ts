import type { Host } from "../annotator/host";
import { api, multipart, withId } from "../api/client";
import { attempt, onAction } from "../ui/actions";
import { byId, within } from "../ui/elements";
import { askToAssign } from "./assigning";
import { requireSent } from "./comments";
import { onClick, onDialog, openDialog } from "./dialogs";

type Update = () => Promise<void>;

/** Handing in, approving, returning, assigning, and ending a round. */
export function mountSteps(host: Host, update: Update): void {
  const face = withId(host.faceId);
  // A step can lock the annotation, or move this user to another line of it.
  const show = () => host.reload().then(update);
  const seen = async () => {
    requireSent(host);
    return { ...face, body: { revision: await host.flush() } };
  };

  /** A button with a data-confirm text asks first. `action` is told whether it did. */
  function onStep(name: string, action: (id: string, wasAsked: boolean) => Promise<unknown>): void {
    onAction(name, async (id) => {
      const question = within(document, `[data-action="${name}"]`).dataset.confirm;
      const run = () => action(id, Boolean(question)).finally(show);
      if (!question) return run();
      byId("confirm-step-text").textContent = question;
      onDialog("confirm-step", run);
      openDialog("confirm-step");
    });
  }

  onStep("hand-in", async () => api.POST("/api/faces/{id}/hand-in/", await seen()));
  onStep("take-back", () => api.POST("/api/faces/{id}/take-back/", face));
  onStep("approve", async () => api.POST("/api/faces/{id}/approve/", await seen()));
  onStep("cancel-round", (id) => host.flush().then(() => api.POST("/api/rounds/{id}/cancel/", withId(id))));
  onStep("conclude", async (id, without_the_rest) => {
    await host.flush();
    await api.POST("/api/rounds/{id}/conclude/", { ...withId(id), body: { without_the_rest } });
  });
  onDialog("return", async (fields) => {
    await host.flush();
    await api.POST("/api/faces/{id}/return/", { ...face, body: { reason: fields.get("reason") as string } });
    await show();
  });
  onAction("assign", async () => {
    await host.flush();
    askToAssign(within(document, ".team-panel").dataset.case!, [host.faceId], show);
  });
}

/** Moving through the queue. What is on screen is saved first. */
export function mountQueue(host: Host): void {
  function leaveBy(link: HTMLElement | null): void {
    if (link instanceof HTMLAnchorElement)
      attempt(async () => {
        requireSent(host);
        await host.flush();
        location.assign(link.href + location.hash);
      });
  }

  onClick("#next-task, #previous-task", (link, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    leaveBy(link);
  });
  host.addShortcut("n", "Next task", () => leaveBy(document.getElementById("next-task")));
  host.addShortcut("p", "Previous task", () => leaveBy(document.getElementById("previous-task")));
}

export function mountExchange(host: Host, update: Update): void {
  onClick("[data-export]", (link, event) => {
    event.preventDefault();
    const copy = Object.assign(document.createElement("a"), {
      href: link.getAttribute("href"),
      download: "",
    });
    attempt(() => host.flush().then(() => copy.click()));
  });
  onDialog("import", async (fields) => {
    byId("imported").hidden = true;
    await host.flush();
    const { body, bodySerializer } = multipart(
      { any_name: String(fields.has("any_name")) },
      fields.get("file") as File,
    );
    const { data } = await api.POST("/api/faces/{id}/import/", {
      ...withId(host.faceId),
      body: { file: body.file },
      bodySerializer,
    });
    const sentences = [...data!.faces.map((face) => face.text), ...data!.notes];
    Object.assign(byId("imported"), { textContent: sentences.join(" "), hidden: false });
    await host.reload();
    await update();
    byId("imported").scrollIntoView({ block: "nearest" });
  });
}
