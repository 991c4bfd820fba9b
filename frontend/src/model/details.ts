/** What a user may write about a case. */
export interface Details {
  title: string;
  reference: string;
  tags: string[];
  purpose: string;
  notes: string;
}

export type Detail = keyof Details;
export const DETAILS: Detail[] = ["title", "reference", "tags", "purpose", "notes"];

export function detailsIn(form: FormData): Details {
  const text = (name: Detail) => ((form.get(name) ?? "") as string).trim();
  const tags = text("tags")
    .split(",")
    .map((tag) => tag.trim());
  return {
    title: text("title"),
    reference: text("reference"),
    tags: tags.filter(Boolean),
    purpose: text("purpose"),
    notes: text("notes"),
  };
}

/** A detail as its field shows it. A script may have stored line ends that a text area does not keep. */
export function shown(value: string | string[]): string {
  return typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value.join(", ");
}

export function differences(one: Details, other: Details): Detail[] {
  return DETAILS.filter((name) => shown(one[name]) !== shown(other[name]));
}
