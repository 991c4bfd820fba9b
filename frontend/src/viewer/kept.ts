import { call } from "../api/plain";
import { byId, within } from "../ui/elements";

export interface Row {
  id: string;
  /** Null in `frweb view`, which has no accounts. */
  author: string | null;
  can_change: boolean;
}

/** The notes or the saved views of a result, and the panel that lists them. */
export class Kept<T extends Row> {
  rows: T[];
  readonly panel: HTMLElement;

  /** `fill` completes a copy of the panel's template for one row. */
  constructor(
    private readonly kind: string,
    private readonly fill: (item: HTMLElement, row: T) => void,
  ) {
    this.panel = byId(`${kind}-panel`);
    this.rows = JSON.parse(byId(`${kind}-rows`).textContent) as T[];
  }

  async add(fields: Partial<T>): Promise<T> {
    const row = (await (await call(this.address, "POST", fields)).json()) as T;
    this.rows.push(row);
    return row;
  }

  async change(row: T, fields: Partial<T>): Promise<void> {
    Object.assign(row, await (await call(`${this.address}${row.id}/`, "PATCH", fields)).json());
  }

  async remove(row: T): Promise<void> {
    await call(`${this.address}${row.id}/`, "DELETE");
    this.rows = this.rows.filter((other) => other !== row);
    this.show();
    within(this.panel, "button").focus();
  }

  show(): void {
    const template = within<HTMLTemplateElement>(this.panel, "template").content.firstElementChild!;
    const items = this.rows.map((row) => {
      const item = template.cloneNode(true) as HTMLElement;
      item.dataset.id = row.id;
      within(item, ".kept-actions").hidden = !row.can_change;
      this.fill(item, row);
      return item;
    });
    within(this.panel, "ul").replaceChildren(...items);
    within(this.panel, ".kept-none").hidden = items.length > 0;
    byId(`${this.kind}-count`).textContent = items.length ? `${items.length}` : "";
  }

  private get address(): string {
    return this.panel.dataset.address!;
  }
}
