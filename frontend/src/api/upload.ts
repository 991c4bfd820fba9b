import { describeFailure, UNREACHABLE } from "../model/failures";
import { api, csrfToken, withId } from "./client";
import type { components } from "./schema";

type Upload = components["schemas"]["Upload"];
export type Intake = Omit<components["schemas"]["UploadRequest"], "name" | "size">;

const PIECE_BYTES = 8 * 2 ** 20;

/** One file on its way to a case. After a failure, `send` goes on from what the server has. */
export class Sending {
  private id: string | undefined;
  private readonly cancelling = new AbortController();

  constructor(
    private readonly caseId: string,
    private readonly file: File,
    private readonly intake: Intake,
  ) {}

  get isCancelled(): boolean {
    return this.cancelling.signal.aborted;
  }

  async send(onProgress: (share: number) => void): Promise<void> {
    const { id, received } = await this.begin();
    this.id = id;
    for (let offset = received; offset < this.file.size && !this.isCancelled; offset += PIECE_BYTES) {
      await this.sendPiece(id, offset, (sent) => onProgress((offset + sent) / this.file.size));
    }
    if (this.isCancelled) return this.cancel();
    onProgress(1);
    await api.POST("/api/uploads/{id}/finish/", withId(id));
  }

  async cancel(): Promise<void> {
    this.cancelling.abort();
    // The server clears in time what it is not told to.
    if (this.id) await api.DELETE("/api/uploads/{id}/", withId(this.id)).catch(() => undefined);
  }

  private async begin(): Promise<Upload> {
    if (this.id) return (await api.GET("/api/uploads/{id}/", withId(this.id))).data!;
    const { name, size } = this.file;
    await this.file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => Promise.reject(new Error("It cannot be read. If it is a folder, add the files in it.")));
    if (size > PIECE_BYTES) {
      const params = { path: { id: this.caseId }, query: { name } };
      for (const earlier of (await api.GET("/api/cases/{id}/uploads/", { params })).data!.results) {
        if (await this.continues(earlier)) return earlier;
      }
    }
    const body = { ...this.intake, name, size };
    return (await api.POST("/api/cases/{id}/uploads/", { ...withId(this.caseId), body })).data!;
  }

  /** Recorders give different clips one name and one size, so only the bytes can tell. */
  private async continues(earlier: Upload): Promise<boolean> {
    const keys = Object.keys(this.intake) as (keyof Intake)[];
    if (earlier.size !== this.file.size || keys.some((key) => earlier[key] !== this.intake[key]))
      return false;
    let offset = 0;
    for (const { size, sha256 } of earlier.pieces) {
      if (sha256 !== (await sha256Of(this.file.slice(offset, (offset += size))))) return false;
    }
    return true;
  }

  /** This is XMLHttpRequest because fetch cannot report an upload's progress. */
  private sendPiece(id: string, offset: number, onProgress: (bytes: number) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("PUT", `/api/uploads/${id}/?offset=${offset}`);
      request.setRequestHeader("X-CSRFToken", csrfToken());
      request.upload.onprogress = (event) => onProgress(event.loaded);
      request.onerror = () => reject(new Error(UNREACHABLE));
      request.onabort = () => resolve();
      request.onload = () => {
        if (request.status === 200) resolve();
        else reject(new Error(describeFailure(request.status, request.responseText)));
      };
      this.cancelling.signal.onabort = () => request.abort();
      request.send(this.file.slice(offset, offset + PIECE_BYTES));
    });
  }
}

async function sha256Of(piece: Blob): Promise<string | undefined> {
  if (!isSecureContext) return undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await piece.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
