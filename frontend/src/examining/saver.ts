import { isRefusal, messageOf } from "../model/failures";
import { merge, same, type Clash, type Opinion } from "./opinion";

export interface Saved {
  version: number;
  content: Opinion;
}

export interface Store {
  read(): Promise<Saved>;
  /** Null if `version` is not the newest, and so nothing was saved. */
  write(version: number, content: Opinion): Promise<Saved | null>;
}

const PAUSE_MS = 700;
const RETRY_MS = 3000;

/** Keeps an opinion in step with the server. One exchange runs at a time, so replies cannot cross. */
export class Saver {
  content: Opinion;
  /** Why the last save failed. Empty if it did not. */
  failure = "";
  clashes: Clash[] = [];
  /** Sent, with no reply yet. It may have been saved, so it is sent again before anything newer. */
  unanswered: Opinion | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    public saved: Saved,
    private readonly store: Store,
    private readonly onChange: () => void,
  ) {
    this.content = saved.content;
  }

  get hasUnsent(): boolean {
    return this.unanswered !== null || !same(this.content, this.saved.content);
  }

  edit(change: (content: Opinion) => void): void {
    this.content = structuredClone(this.content);
    change(this.content);
    this.saveIn(PAUSE_MS);
  }

  /** Takes in work that another page began from `base` and could not save. */
  recover(base: Opinion, work: Opinion): void {
    this.combine(base, work, this.content);
  }

  /** Saves now, and takes in what other tabs have saved. Throws a message fit to show if it cannot. */
  sync(): Promise<void> {
    return this.inTurn(async () => {
      await this.save();
      await this.pull();
    });
  }

  private async save(): Promise<void> {
    try {
      while (this.hasUnsent) {
        const sent = (this.unanswered ??= this.content);
        const saved = await this.store.write(this.saved.version, sent);
        this.failure = "";
        if (saved) this.adopt(sent, saved);
        else await this.pull();
      }
    } catch (error) {
      this.failure = messageOf(error);
      if (isRefusal(error)) this.unanswered = null;
      this.saveIn(RETRY_MS);
      throw error;
    }
  }

  private async pull(): Promise<void> {
    const saved = await this.store.read();
    this.adopt(same(this.unanswered, saved.content) ? saved.content : this.saved.content, saved);
  }

  private adopt(commonAncestor: Opinion, saved: Saved): void {
    [this.saved, this.unanswered] = [saved, null];
    this.combine(commonAncestor, this.content, saved.content);
  }

  private combine(base: Opinion, mine: Opinion, theirs: Opinion): void {
    const { merged, clashes } = merge(base, mine, theirs);
    this.content = merged;
    this.clashes.push(...clashes);
    this.saveIn(PAUSE_MS);
  }

  private saveIn(delay: number): void {
    clearTimeout(this.timer);
    // A failure is shown through `failure`.
    if (this.hasUnsent)
      this.timer = setTimeout(() => void this.inTurn(() => this.save()).catch(() => {}), delay);
    else this.failure = "";
    this.onChange();
  }

  private inTurn(exchange: () => Promise<void>): Promise<void> {
    const turn = this.queue.then(exchange);
    this.queue = turn.catch(() => {});
    return turn;
  }
}
