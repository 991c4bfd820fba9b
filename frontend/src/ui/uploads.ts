import { uploadPhoto } from "../api/upload";
import { messageOf } from "../model/failures";
import { byId } from "./elements";

/** Sends chosen or dropped photos one after another, each with a row for its progress or its error. */
export function acceptPhotos(caseId: string, onAdded: () => Promise<void>): void {
  const input = byId<HTMLInputElement>("photos");
  const zone = byId("drop-zone");
  const maxBytes = Number(input.dataset.maxBytes);
  let queue = Promise.resolve();

  function add(files: Iterable<File>): void {
    for (const file of files) {
      const row = new UploadRow(file.name);
      if (file.size > maxBytes) row.fail(`The file is over the limit of ${maxBytes / 1e6} MB.`);
      else queue = queue.then(() => send(file, row));
    }
  }

  async function send(file: File, row: UploadRow): Promise<void> {
    try {
      await uploadPhoto(caseId, file, (share) => row.advance(share));
      await onAdded();
      row.remove();
    } catch (error) {
      row.fail(messageOf(error));
    }
  }

  input.addEventListener("change", () => {
    add(input.files ?? []);
    input.value = "";
  });
  // The whole page takes a drop, or a near miss would leave the case to show the photo.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("armed");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("armed"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("armed");
    add(event.dataTransfer?.files ?? []);
  });
  addEventListener("beforeunload", (event) => {
    if (isUploading()) event.preventDefault();
  });
}

export function isUploading(): boolean {
  return document.querySelector("#uploads progress") !== null;
}

class UploadRow {
  private readonly row = byId<HTMLTemplateElement>("upload-row")
    .content.querySelector("li")!
    .cloneNode(true) as HTMLElement;
  private readonly status = this.row.querySelector("span")!;
  private readonly bar = this.row.querySelector("progress")!;

  constructor(name: string) {
    this.row.querySelector("strong")!.textContent = name;
    this.status.textContent = "Waiting";
    byId("uploads").append(this.row);
  }

  advance(share: number): void {
    this.bar.value = share;
    this.status.textContent = share < 1 ? "Uploading" : "Checking";
  }

  fail(message: string): void {
    this.bar.remove();
    Object.assign(this.status, { textContent: `Not added. ${message}`, className: "problem" });
    Object.assign(this.row.querySelector("button")!, { hidden: false, onclick: () => this.remove() });
  }

  remove(): void {
    this.row.remove();
  }
}
