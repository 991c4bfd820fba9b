import { messageOf } from "../model/failures";
import { byId } from "./elements";

export function showProblem(message: string): void {
  // An open dialog covers the page's banner.
  const place = document.querySelector("dialog[open] [data-problem]") ?? byId("problem");
  Object.assign(place, { textContent: message, hidden: !message });
}

let busy = false;

/** Runs one action at a time, so that a double click acts once, and shows why it failed if it does. */
export function attempt(action: () => Promise<unknown>): void {
  if (busy) return;
  busy = true;
  showProblem("");
  action()
    .catch((error: unknown) => showProblem(messageOf(error)))
    .finally(() => (busy = false));
}

let queue: Promise<unknown> = Promise.resolve();

/** Like attempt(), for changes of which the last one counts: each waits for the one before it. */
export function inTurn(action: () => Promise<unknown>): void {
  showProblem("");
  queue = queue.then(action).catch((error: unknown) => showProblem(messageOf(error)));
}

/** Handles <button data-opens="a dialog's id">, and <button data-closes> within a dialog. */
export function wireDialogs(): void {
  document.addEventListener("click", ({ target }) => {
    const id = (target as Element).closest<HTMLElement>("[data-opens]")?.dataset.opens;
    if (id) byId<HTMLDialogElement>(id).showModal();
    (target as Element).closest("[data-closes]")?.closest("dialog")?.close();
  });
}

export function onSubmit(form: HTMLElement | null, action: () => Promise<unknown>): void {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action);
  });
}

/** Handles <button data-action="name" data-id="...">, those that appear later too. */
export function onAction(name: string, action: (id: string) => Promise<unknown>): void {
  document.addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>(`[data-action="${name}"]`);
    if (button) attempt(() => action(button.dataset.id!));
  });
}
