import { merge, sameContent, samePoint, withPoints, type Content } from "./annotation";

interface Step {
  before: Content;
  after: Content;
  gesture?: unknown;
}

/** An annotation as it is on screen, with undo. Undo takes back this user's edits, and never a colleague's. */
export class Editing {
  /** Points that a colleague changed too. `content` holds this user's version, which is not saved. */
  conflicts = new Set<number>();
  private done: Step[] = [];
  private undone: Step[] = [];
  private readonly listeners: (() => void)[] = [];

  constructor(public content: Content) {}

  get canUndo(): boolean {
    return this.done.length > 0;
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Edits in a row with the same `gesture`, such as the moves of one drag, are undone as one. */
  edit(next: Content, gesture?: unknown): void {
    if (sameContent(next, this.content)) return;
    const goesOn = gesture !== undefined && this.done.at(-1)?.gesture === gesture;
    const before = goesOn ? this.reverted(this.done.pop()!) : this.content;
    this.done.push({ before, after: next, gesture });
    this.undone = [];
    this.show(next);
  }

  undo(): void {
    this.move(this.done, this.undone);
  }

  redo(): void {
    this.move(this.undone, this.done);
  }

  /** Takes in `theirs`, which the server holds, while keeping what has been edited here since `base`. */
  rebase(base: Content, theirs: Content): void {
    const mine = this.content;
    const [merged, found] = merge(base, mine, theirs);
    const differs = (index: number) => !samePoint(mine.points[index]!, theirs.points[index]!);
    this.conflicts = new Set([...this.conflicts, ...found].filter(differs));
    this.show(withPoints(merged, this.conflicts, (_, index) => mine.points[index]!));
  }

  /** Puts back, as one step, an edit of `base` that another page never saved. */
  recover(base: Content, mine: Content, conflicts: number[]): void {
    const [merged, found] = merge(base, mine, this.content);
    const differs = (index: number) => !samePoint(mine.points[index]!, this.content.points[index]!);
    const disputed = [...conflicts, ...found].filter(differs);
    this.conflicts = new Set([...this.conflicts, ...disputed]);
    this.edit(withPoints(merged, disputed, (_, index) => mine.points[index]!));
  }

  /** Ends these conflicts with the points that `chosen` has. */
  settle(indices: number[], chosen: Content): void {
    for (const index of indices) this.conflicts.delete(index);
    this.edit(withPoints(this.content, indices, (_, index) => chosen.points[index]!));
    this.show(this.content);
  }

  /** Makes the change from `before`, which has already been taken in, a step that can be undone. */
  remember(before: Content): void {
    if (sameContent(before, this.content)) return;
    this.done.push({ before, after: this.content });
    this.undone = [];
    this.show(this.content);
  }

  startOver(content: Content): void {
    [this.done, this.undone, this.conflicts] = [[], [], new Set()];
    this.show(content);
  }

  private move(from: Step[], to: Step[]): void {
    const step = from.pop();
    if (!step) return;
    const next = this.reverted(step);
    to.push({ before: this.content, after: next });
    this.show(next);
  }

  private reverted({ before, after }: Step): Content {
    return merge(after, before, this.content)[0];
  }

  private show(content: Content): void {
    this.content = content;
    for (const listener of this.listeners) listener();
  }
}
