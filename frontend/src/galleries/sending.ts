import { api, multipart, withId } from "../api/client";
import type { components } from "../api/schema";
import { inBatches, MAX_FILE_BYTES } from "./batches";

export type Details = components["schemas"]["NewEnrolmentRequest"];
export type Preview = components["schemas"]["EnrolmentPreview"];
type Request = (id: string, signal: AbortSignal) => Promise<unknown>;

const PIECE_BYTES = 8 * 2 ** 20;

export const isArchive = (files: File[]) => files.length === 1 && /\.zip$/i.test(files[0]!.name);

/** One enrolment on its way to the server. After a failure, `send` goes on from where it was. */
export class Sending {
  private id: string | undefined;
  private done = 0;
  private readonly requests: Request[];
  private readonly cancelling = new AbortController();

  constructor(
    private readonly gallery: string,
    readonly details: Details,
    readonly files: File[],
  ) {
    this.requests = isArchive(files) ? piecesOf(files[0]!) : inBatches(files).map(batchOf);
  }

  get isCancelled(): boolean {
    return this.cancelling.signal.aborted;
  }

  /** Gives whom it would enrol. The table goes first, so that a bad one costs no upload. */
  async send(table: File | undefined, onProgress: (share: number) => void): Promise<Preview> {
    const { signal } = this.cancelling;
    const begun = { ...withId(this.gallery), body: this.details, signal };
    const id = (this.id ??= (await api.POST("/api/galleries/{id}/enrolments/", begun)).data!.id);
    if (table)
      await api.POST("/api/enrolments/{id}/table/", { ...withId(id), ...multipart({}, table), signal });
    for (; this.done < this.requests.length; this.done++) {
      onProgress(this.done / this.requests.length);
      await this.requests[this.done]!(id, signal);
    }
    onProgress(1);
    return (await api.POST("/api/enrolments/{id}/names/", { ...withId(id), signal })).data!;
  }

  /** Gives the address of the enrolment's page. */
  async start(): Promise<string> {
    return (await api.POST("/api/enrolments/{id}/start/", withId(this.id!))).data!.page;
  }

  async cancel(): Promise<void> {
    this.cancelling.abort();
    // The server clears in time what it is not told to.
    if (this.id) await api.DELETE("/api/enrolments/{id}/", withId(this.id)).catch(() => undefined);
  }
}

function piecesOf(archive: File): Request[] {
  return Array.from({ length: Math.ceil(archive.size / PIECE_BYTES) || 1 }, (_, number) => (id, signal) => {
    const offset = number * PIECE_BYTES;
    return api.PUT("/api/enrolments/{id}/archive/", {
      params: { path: { id }, query: { offset } },
      headers: { "Content-Type": "application/octet-stream" },
      body: archive.name,
      bodySerializer: () => archive.slice(offset, offset + PIECE_BYTES),
      signal,
    });
  });
}

function batchOf(files: File[]): Request {
  return (id, signal) => {
    const form = new FormData();
    for (const file of files) {
      const path = file.webkitRelativePath || file.name;
      if (file.size > MAX_FILE_BYTES) {
        form.append("too_large", path);
      } else {
        form.append("file", file, "photo");
        form.append("path", path);
      }
    }
    return api.POST("/api/enrolments/{id}/files/", {
      ...withId(id),
      body: {},
      bodySerializer: () => form,
      signal,
    });
  };
}
