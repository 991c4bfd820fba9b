import { sameContent, type Content } from "../model/annotation";
import { Autosave, type Revision } from "../model/autosave";
import { Editing } from "../model/editing";
import { messageOf } from "../model/failures";
import { Kept } from "../ui/kept";
import type { Server } from "./server";

type Opened = Awaited<ReturnType<Server["open"]>>;

/** Unsaved work: coordinates only, and no pixel of the photo. */
interface Draft {
  base: Content;
  mine: Content;
  conflicts: number[];
}

const HEARTBEAT_MS = 3000;
const PUT_BACK = "Work that had not been saved was put back. Undo takes it out again.";
const OPEN_POLYGON =
  "The polygon is not finished. Click its first corner to close it, or press Escape to drop it.";
const LEFT_BEHIND = "An independent round began or ended, so your last edits could not be saved to it.";

/** One user's work on one face: what is on screen, what is saved, and who else is there. */
export class Session {
  readonly editing: Editing;
  readonly autosave: Autosave;
  line: string | null;
  /** Why the annotation cannot be edited. Empty if it can. */
  whyReadOnly: string;
  others: string[] = [];
  /** Why the last heartbeat failed. Empty if it did not. */
  silence = "";
  /** News that needs no action. */
  notice = "";
  /** Whether the browser holds a copy of what is not saved. */
  isKept = true;
  /** A polygon has corners, but is not closed, so it is not part of the content yet. */
  hasOpenPolygon = false;
  private drafts: Kept<Draft>;
  private readonly listeners: (() => void)[] = [];

  constructor(
    readonly server: Server,
    { line, why_read_only, revision }: Opened,
  ) {
    [this.line, this.whyReadOnly] = [line, why_read_only];
    this.editing = new Editing(revision);
    this.autosave = new Autosave(this.editing, revision, async (base, edit) => {
      const reply = await server.save(this.line, base, edit);
      this.silence = "";
      return reply;
    });
    this.drafts = this.draftsOfLine();
    this.autosave.onChange(() => this.keepDraft());
    this.putBackDrafts();
    void this.beat();
    addEventListener("pagehide", () => void server.leave().catch(() => {}));
    addEventListener("beforeunload", (event) => {
      if (this.autosave.state !== "saved" || this.hasOpenPolygon) event.preventDefault();
    });
  }

  get content(): Content {
    return this.editing.content;
  }

  get revision(): Revision {
    return this.autosave.base;
  }

  /** Called at once, and after every change of the content, or of anything else here. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  edit(next: Content, gesture?: unknown): void {
    if (this.whyReadOnly) return;
    if (gesture !== undefined) this.notice = "";
    this.editing.edit(next, gesture);
  }

  setOpenPolygon(isOpen: boolean): void {
    this.hasOpenPolygon = isOpen;
    this.tell();
  }

  /** Saves all that is on screen, for a step that relies on it. */
  async flush(): Promise<Revision> {
    if (this.hasOpenPolygon) throw new Error(OPEN_POLYGON);
    return this.autosave.flush();
  }

  async reload(): Promise<void> {
    await this.autosave.pull(async () => {
      const { line, why_read_only, revision } = await this.server.open();
      this.whyReadOnly = why_read_only;
      if (line === this.line) return revision;
      this.changeLine(line, revision);
      return null;
    });
  }

  async restore(id: string): Promise<void> {
    const before = await this.autosave.flush();
    await this.autosave.pull(() => this.server.restore(id));
    this.editing.remember(before);
  }

  /** Vouches for what is on screen, which a colleague's save may change as this one is merged. */
  async markChecked(): Promise<void> {
    const seen = this.content;
    await this.flush();
    await this.autosave.pull(() => {
      if (!sameContent(seen, this.revision)) throw new Error("It has just changed. Look it over again.");
      return this.server.check(this.revision.id);
    });
  }

  private changeLine(line: string | null, revision: Revision): void {
    this.notice = this.autosave.state === "saved" ? "" : LEFT_BEHIND;
    this.line = line;
    this.drafts = this.draftsOfLine();
    this.autosave.base = revision;
    this.editing.startOver(revision);
    this.putBackDrafts();
  }

  private draftsOfLine(): Kept<Draft> {
    const { user, faceId, page } = this.server;
    return new Kept([user, faceId, this.line], page);
  }

  private keepDraft(): void {
    const draft = { base: this.revision, mine: this.content, conflicts: [...this.editing.conflicts] };
    this.isKept = this.drafts.keep(this.autosave.state === "saved" ? null : draft);
    this.tell();
  }

  private putBackDrafts(): void {
    if (this.whyReadOnly) return;
    for (const { base, mine, conflicts } of this.drafts.take()) this.editing.recover(base, mine, conflicts);
    if (this.editing.canUndo) this.notice = PUT_BACK;
  }

  private async beat(): Promise<void> {
    try {
      const { line, why_read_only, head, checked_by, returned_by, others } = await this.server.announce();
      const { id, checkedBy, returnedBy } = this.revision;
      [this.others, this.silence, this.whyReadOnly] = [others, "", why_read_only];
      const isJudgedAnew = checked_by !== checkedBy || returned_by !== returnedBy;
      if (line !== this.line || head !== id || isJudgedAnew) await this.reload();
    } catch (error) {
      [this.others, this.silence] = [[], messageOf(error)];
    }
    this.tell();
    setTimeout(() => void this.beat(), HEARTBEAT_MS);
  }

  private tell(): void {
    for (const listener of this.listeners) listener();
  }
}
