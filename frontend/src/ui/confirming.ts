export interface Question {
  question: string;
  consequence: string;
  /** What is to be looked at before answering. */
  details?: Node;
  /** The label of the button that goes ahead. */
  verb: string;
  /** The label of the other button, where "Cancel" could mean either. */
  refusal?: string;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Node[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Asks before a step that is hard to undo. The refusal has the focus, and Escape refuses too. */
export function confirmed({
  question,
  consequence,
  details,
  verb,
  refusal = "Cancel",
}: Question): Promise<boolean> {
  const buttons = make(
    "div",
    { className: "buttons ending" },
    make("button", { textContent: refusal, autofocus: true }),
    make("button", { textContent: verb, value: "yes", className: "primary" }),
  );
  const form = make(
    "form",
    { method: "dialog", className: "stack" },
    make("h2", { id: "asked-question", textContent: question }),
    make("p", { id: "asked-consequence", textContent: consequence }),
    ...(details ? [details] : []),
    buttons,
  );
  const dialog = make("dialog", { className: "confirming" }, form);
  dialog.setAttribute("aria-labelledby", "asked-question");
  dialog.setAttribute("aria-describedby", "asked-consequence");
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

/** A form's <button data-confirm="the consequence"> asks before it submits. */
export function confirmSubmissions(): void {
  let agreed: HTMLElement | null = null;
  document.addEventListener("submit", (event) => {
    const button = event.submitter;
    const consequence = button?.dataset.confirm;
    if (!consequence || button === agreed) return;
    event.preventDefault();
    const verb = button.textContent.trim();
    void confirmed({ question: `${button.ariaLabel ?? verb}?`, consequence, verb }).then((yes) => {
      agreed = button;
      if (yes) (event.target as HTMLFormElement).requestSubmit(button);
      agreed = null;
    });
  });
}
