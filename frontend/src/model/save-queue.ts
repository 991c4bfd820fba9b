import { isRefusal, messageOf } from "./failures";

const PAUSE_MS = 800;
const RETRY_MS = 3000;

/** Saves edits after a pause, and again after a failure. One exchange runs at a time, so replies cannot cross. */
export abstract class SaveQueue<Content> {
  /** Why the last save failed. Empty if it did not. */
  failure = "";
  /** Sent, with no reply yet. It may have been saved, so it is sent again before anything newer. */
  unanswered: Content | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly listeners: (() => void)[] = [];

  /** What would be sent now. */
  protected abstract get outgoing(): Content;
  /** Whether the server is known to have `outgoing`. */
  protected abstract get isSaved(): boolean;
  /** Sends it, takes in the reply, and clears `unanswered`. */
  protected abstract exchange(sent: Content): Promise<void>;

  get hasUnsent(): boolean {
    return this.unanswered !== null || !this.isSaved;
  }

  /** Called after each exchange, and each edit. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  protected async save(): Promise<void> {
    try {
      while (this.hasUnsent) await this.exchange((this.unanswered ??= this.outgoing));
    } catch (error) {
      this.failure = messageOf(error);
      if (isRefusal(error)) this.unanswered = null;
      this.saveSoon(RETRY_MS);
      throw error;
    }
  }

  protected saveSoon(delay = PAUSE_MS): void {
    clearTimeout(this.timer);
    // An error is shown through `failure`.
    if (this.hasUnsent)
      this.timer = setTimeout(() => void this.inTurn(() => this.save()).catch(() => {}), delay);
    else this.failure = "";
    for (const listener of this.listeners) listener();
  }

  protected inTurn(exchange: () => Promise<void>): Promise<void> {
    const turn = this.queue.then(exchange);
    this.queue = turn.catch(() => {});
    return turn;
  }
}
