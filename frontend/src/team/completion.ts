import { mentionStart, offers } from "./mentions";

const list = Object.assign(document.createElement("ul"), {
  id: "mention-offers",
  className: "mention-offers",
  role: "listbox",
  ariaLabel: "Members",
});
let field: HTMLTextAreaElement | null = null;
let offered: string[] = [];
let chosen = 0;

/** Offers the names in #mentionable after an @ in any <textarea data-mentions>. Ctrl+Enter sends its form. */
export function completeMentions(): void {
  document.addEventListener("input", ({ target }) => {
    if (!takesMentions(target)) return;
    const names = [...document.querySelectorAll<HTMLOptionElement>("#mentionable option")];
    field = target;
    show(
      offers(
        field.value,
        field.selectionStart,
        names.map((option) => option.value),
      ),
    );
  });
  document.addEventListener("keydown", onKey, { capture: true });
  document.addEventListener("focusout", () => show([]));
  // Not on click, by which time the text has lost the focus.
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    const option = (event.target as Element).closest("li");
    if (option) accept(option.textContent);
  });
}

function takesMentions(target: EventTarget | null): target is HTMLTextAreaElement {
  return target instanceof HTMLTextAreaElement && "mentions" in target.dataset;
}

function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (!takesMentions(target) || event.isComposing) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
  else if (!offered.length) return;
  else if (key === "ArrowDown") show(offered, (chosen + 1) % offered.length);
  else if (key === "ArrowUp") show(offered, (chosen + offered.length - 1) % offered.length);
  else if (key === "Enter" || key === "Tab") accept(offered[chosen]!);
  else if (key === "Escape") show([]);
  else return;
  event.preventDefault();
  event.stopPropagation();
}

function accept(name: string): void {
  const caret = field!.selectionStart;
  field!.setRangeText(`@${name} `, mentionStart(field!.value, caret), caret, "end");
  show([]);
}

function show(names: string[], index = 0): void {
  [offered, chosen] = [names, index];
  const options = names.map((name, place) =>
    Object.assign(document.createElement("li"), {
      id: `mention-${place}`,
      role: "option",
      textContent: name,
      ariaSelected: String(place === index),
    }),
  );
  list.replaceChildren(...options);
  if (names.length) {
    field!.after(list);
    field!.setAttribute("aria-controls", list.id);
    field!.setAttribute("aria-activedescendant", `mention-${index}`);
    list.scrollIntoView({ block: "nearest" });
  } else {
    list.remove();
    for (const name of ["aria-controls", "aria-activedescendant"]) field?.removeAttribute(name);
  }
}
