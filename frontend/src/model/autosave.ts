import { sameContent, withPoints, type Content } from "./annotation";
import type { Editing } from "./editing";
import { LOGGED_OUT, UNREACHABLE } from "./failures";
import { SaveQueue } from "./save-queue";

export interface Revision extends Content {
  id: string;
  number: number;
  author: string | null;
  checkedBy: string | null;
  returnedBy: string | null;
}

/** Saves an edit of `base`. If it conflicts, nothing is saved and `revision` is the newest. */
export type Save = (base: Revision, content: Content) => Promise<{ revision: Revision; conflicts: boolean }>;

export type SaveState = "saved" | "saving" | "conflict" | "offline" | "logged-out" | "refused";

const UNSETTLED = "A colleague changed some of the same points. Choose which to keep first.";

/** Keeps an Editing in step with the server. */
export class Autosave extends SaveQueue<Content> {
  constructor(
    readonly editing: Editing,
    public base: Revision,
    private readonly send: Save,
  ) {
    super();
    editing.onChange(() => this.saveSoon());
  }

  get state(): SaveState {
    if (!this.hasUnsent) return this.editing.conflicts.size > 0 ? "conflict" : "saved";
    if (this.failure === LOGGED_OUT) return "logged-out";
    if (this.failure === UNREACHABLE) return "offline";
    return this.failure ? "refused" : "saving";
  }

  /** Saves now. Throws a message fit to show unless all that is on screen is then saved. */
  async flush(): Promise<Revision> {
    await this.inTurn(() => this.save());
    if (this.editing.conflicts.size > 0) throw new Error(UNSETTLED);
    return this.base;
  }

  /** Takes in the revision that `fetch` gives, if any, as the newest. */
  pull(fetch: () => Promise<Revision | null>): Promise<void> {
    return this.inTurn(async () => {
      if (this.unanswered) await this.save().catch(() => {});
      if (this.unanswered) return;
      const revision = await fetch();
      if (revision) this.adopt(this.base, revision);
    });
  }

  protected get outgoing(): Content {
    return withPoints(this.editing.content, this.editing.conflicts, (_, index) => this.base.points[index]!);
  }

  protected get isSaved(): boolean {
    return sameContent(this.outgoing, this.base);
  }

  protected async exchange(sent: Content): Promise<void> {
    const { revision, conflicts } = await this.send(this.base, sent);
    [this.failure, this.unanswered] = ["", null];
    this.adopt(conflicts ? this.base : sent, revision);
  }

  private adopt(commonAncestor: Content, revision: Revision): void {
    this.base = revision;
    this.editing.rebase(commonAncestor, revision);
  }
}
