import { type Intake, Sending } from "../api/upload";
import { readIntake } from "../evidence/forms";
import { LOGGED_OUT, messageOf, UNREACHABLE } from "../model/failures";
import { byId, within } from "./elements";

type Status = NonNullable<Intake["status"]>;

/** Sends chosen or dropped files one after another, each with a row for its progress or its error. */
export function acceptFiles(caseId: string, onAdded: () => Promise<void>): void {
  let queue = Promise.resolve();

  function add(files: Iterable<File>, status: Status): void {
    const intake = { ...readIntake(byId<HTMLFormElement>("intake")), status };
    for (const file of files) {
      const sending = new Sending(caseId, file, intake);
      const enqueue = () => {
        row.wait();
        queue = queue.then(() => send(sending, row));
      };
      const row = new UploadRow(file.name, enqueue, () => void sending.cancel());
      enqueue();
    }
  }

  async function send(sending: Sending, row: UploadRow): Promise<void> {
    if (sending.isCancelled) return;
    try {
      await sending.send((share) => row.advance(share));
      await onAdded();
      row.remove();
    } catch (error) {
      row.fail(messageOf(error));
    }
  }

  for (const input of document.querySelectorAll<HTMLInputElement>(".drop-zone input")) {
    input.addEventListener("change", () => {
      add(input.files ?? [], statusAt(input));
      input.value = "";
    });
  }
  acceptDrops(add);
  byId("intake").addEventListener("submit", (event) => event.preventDefault());
  addEventListener("beforeunload", (event) => {
    if (isUploading()) event.preventDefault();
  });
}

export function isUploading(): boolean {
  return document.querySelector("#uploads progress:not([hidden])") !== null;
}

/** The whole page takes a drop, or a near miss would leave the case to show the photo. */
function acceptDrops(add: (files: Iterable<File>, status: Status) => void): void {
  const arm = (target: EventTarget | null) => {
    for (const zone of document.querySelectorAll(".drop-zone")) {
      zone.classList.toggle("armed", zone.contains(target as Node));
    }
  };
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    arm(event.target);
  });
  document.addEventListener("dragleave", () => arm(null));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    arm(null);
    add(event.dataTransfer?.files ?? [], statusAt(event.target as Element));
  });
}

/** A drop beside both zones is not guessed at: its card asks. */
function statusAt(element: Element): Status {
  return (element.closest<HTMLElement>(".drop-zone")?.dataset.status ?? "unstated") as Status;
}

class UploadRow {
  private readonly row = within(byId<HTMLTemplateElement>("upload-row").content, "li").cloneNode(
    true,
  ) as HTMLElement;
  private readonly status = within(this.row, "span");
  private readonly bar = within<HTMLProgressElement>(this.row, "progress");
  private readonly resume = within(this.row, "[data-role=resume]");
  private readonly dismiss = within(this.row, "[data-role=dismiss]");

  constructor(name: string, onResume: () => void, onDismiss: () => void) {
    within(this.row, "strong").textContent = name;
    this.resume.onclick = onResume;
    this.dismiss.onclick = () => {
      onDismiss();
      this.remove();
    };
    byId("uploads").append(this.row);
  }

  wait(): void {
    Object.assign(this.status, { textContent: "Waiting", className: "" });
    this.bar.hidden = false;
    this.resume.hidden = true;
  }

  advance(share: number): void {
    this.bar.value = share;
    // In tens, since a screen reader says each change.
    this.status.textContent = share < 1 ? `Uploading, ${10 * Math.floor(10 * share)}%` : "Checking";
    this.dismiss.hidden = share === 1;
  }

  fail(message: string): void {
    Object.assign(this.status, { textContent: `Not added. ${message}`, className: "problem" });
    this.bar.hidden = true;
    this.dismiss.hidden = false;
    this.resume.hidden = ![UNREACHABLE, LOGGED_OUT].includes(message) && !message.includes("(status 5");
  }

  remove(): void {
    this.row.remove();
  }
}
