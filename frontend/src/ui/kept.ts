/** Keeps one page's unsaved work in the browser, for the next page that opens the same thing. */
export class Kept<Work> {
  private readonly prefix: string;

  constructor(
    owner: unknown[],
    private readonly page: string,
  ) {
    this.prefix = `frweb.draft ${JSON.stringify(owner).slice(0, -1)}`;
  }

  /** Null clears it. False if the browser's storage is full or turned off. */
  keep(work: Work | null): boolean {
    try {
      if (work) localStorage.setItem(`${this.prefix}] ${this.page}`, JSON.stringify(work));
      else localStorage.removeItem(`${this.prefix}] ${this.page}`);
      return true;
    } catch {
      return false;
    }
  }

  /** Hands over, and forgets, what other pages left. */
  take(): Work[] {
    try {
      const left = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(this.prefix));
      for (const [key] of left) localStorage.removeItem(key);
      return left.map(([, text]) => JSON.parse(text) as Work);
    } catch {
      return [];
    }
  }
}
