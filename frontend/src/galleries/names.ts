import { confirmed, make } from "../ui/confirming";
import type { Preview } from "./sending";

const counted = (count: number, one: string, many: string) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Names from a table, or of a guessed encoding, are shown before anyone is enrolled under them. */
export async function areNamesRight(preview: Preview): Promise<boolean> {
  const { people, cautions, n_people, n_photos, has_table } = preview;
  if (!has_table && !cautions.length) return true;
  const row = (tag: "th" | "td", ...cells: string[]) =>
    make("tr", {}, ...cells.map((textContent) => make(tag, { textContent })));
  const table = make(
    "table",
    { className: "dense" },
    make("thead", {}, row("th", "Folder or file", "Name", "Reference", "Photos")),
    make(
      "tbody",
      {},
      ...people.map((each) => row("td", each.default_name, each.name, each.reference, String(each.n_photos))),
    ),
  );
  const sentences = [
    `${counted(n_photos, "photo", "photos")} of ${counted(n_people, "person", "people")}.`,
    people.length < n_people ? `Here are ${people.length}, those with accents first.` : "",
    ...cautions,
    has_table ? "If letters are wrong, save the table as “CSV UTF-8” and choose it again." : "",
  ];
  return confirmed({
    question: "Are these names right?",
    consequence: sentences.filter(Boolean).join(" "),
    details: make("div", { className: "scrolling-details", tabIndex: 0 }, table),
    verb: "Enrol them",
    refusal: "Go back",
  });
}
