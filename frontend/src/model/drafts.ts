import type { Content } from "./annotation";

/** Unsaved work: coordinates only, and no pixel of the photo. */
export interface Draft {
  base: Content;
  mine: Content;
  conflicts: number[];
}

/** Keeps one page's unsaved work in the browser, for the next page that opens the same user's line. */
export class Drafts {
  private readonly prefix: string;

  constructor(
    owner: { user: string; face: string; line: string | null },
    private readonly page: string,
  ) {
    this.prefix = `frweb.draft ${JSON.stringify([owner.user, owner.face, owner.line])} `;
  }

  /** Null clears it. False if the browser's storage is full or turned off. */
  keep(draft: Draft | null): boolean {
    try {
      if (draft) localStorage.setItem(this.prefix + this.page, JSON.stringify(draft));
      else localStorage.removeItem(this.prefix + this.page);
      return true;
    } catch {
      return false;
    }
  }

  /** Hands over, and forgets, what other pages left. */
  take(): Draft[] {
    try {
      const left = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(this.prefix));
      for (const [key] of left) localStorage.removeItem(key);
      return left.map(([, text]) => JSON.parse(text) as Draft);
    } catch {
      return [];
    }
  }
}
