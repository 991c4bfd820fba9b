import { sameContent, withPoints, type Content } from "./annotation";
import type { Editing } from "./editing";
import { isRefusal, LOGGED_OUT, messageOf, UNREACHABLE } from "./failures";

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

const PAUSE_MS = 800;
const RETRY_MS = 3000;
const UNSETTLED = "A colleague changed some of the same points. Choose which to keep first.";

/** Keeps an Editing in step with the server. One exchange runs at a time, so replies cannot cross. */
export class Autosave {
  /** Why the last save failed. Empty if it did not. */
  failure = "";
  /** Sent, with no reply yet. It may have been saved, so it is sent again before anything newer. */
  unanswered: Content | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly listeners: (() => void)[] = [];

  constructor(
    readonly editing: Editing,
    public base: Revision,
    private readonly send: Save,
  ) {
    editing.onChange(() => this.saveIn(PAUSE_MS));
  }

  get state(): SaveState {
    if (!this.hasUnsent) return this.editing.conflicts.size > 0 ? "conflict" : "saved";
    if (this.failure === LOGGED_OUT) return "logged-out";
    if (this.failure === UNREACHABLE) return "offline";
    return this.failure ? "refused" : "saving";
  }

  /** Called after each exchange, and each edit. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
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

  private get outgoing(): Content {
    return withPoints(this.editing.content, this.editing.conflicts, (_, index) => this.base.points[index]!);
  }

  private get hasUnsent(): boolean {
    return this.unanswered !== null || !sameContent(this.outgoing, this.base);
  }

  private async save(): Promise<void> {
    try {
      while (this.hasUnsent) {
        const sent = (this.unanswered ??= this.outgoing);
        const { revision, conflicts } = await this.send(this.base, sent);
        [this.failure, this.unanswered] = ["", null];
        this.adopt(conflicts ? this.base : sent, revision);
      }
    } catch (error) {
      this.failure = messageOf(error);
      if (isRefusal(error)) this.unanswered = null;
      this.saveIn(RETRY_MS);
      throw error;
    }
  }

  private adopt(commonAncestor: Content, revision: Revision): void {
    this.base = revision;
    this.editing.rebase(commonAncestor, revision);
  }

  private saveIn(delay: number): void {
    clearTimeout(this.timer);
    // A failure is shown through `state`.
    if (this.hasUnsent) this.timer = setTimeout(() => void this.flush().catch(() => {}), delay);
    else this.failure = "";
    for (const listener of this.listeners) listener();
  }

  private inTurn(exchange: () => Promise<void>): Promise<void> {
    const turn = this.queue.then(exchange);
    this.queue = turn.catch(() => {});
    return turn;
  }
}
