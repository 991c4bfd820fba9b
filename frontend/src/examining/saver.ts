import { SaveQueue } from "../model/save-queue";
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

/** Keeps an opinion in step with the server. */
export class Saver extends SaveQueue<Opinion> {
  content: Opinion;
  clashes: Clash[] = [];

  constructor(
    public saved: Saved,
    private readonly store: Store,
    onChange: () => void,
  ) {
    super();
    this.onChange(onChange);
    this.content = saved.content;
  }

  edit(change: (content: Opinion) => void): void {
    this.content = structuredClone(this.content);
    change(this.content);
    this.saveSoon();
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

  protected get outgoing(): Opinion {
    return this.content;
  }

  protected get isSaved(): boolean {
    return same(this.content, this.saved.content);
  }

  protected async exchange(sent: Opinion): Promise<void> {
    const saved = await this.store.write(this.saved.version, sent);
    this.failure = "";
    if (saved) this.adopt(sent, saved);
    else await this.pull();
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
    this.saveSoon();
  }
}
