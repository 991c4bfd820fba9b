import { messageOf } from "../model/failures";
import { byId } from "./elements";

export function showProblem(message: string): void {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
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
