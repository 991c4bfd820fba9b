import { messageOf } from "../model/failures";
import { byId, within } from "../ui/elements";

/** Calls `handle` with the element that matches, for clicks on it or in it. It may appear later. */
export function onClick(selector: string, handle: (element: HTMLElement, event: MouseEvent) => void): void {
  document.addEventListener("click", (event) => {
    const element = (event.target as Element).closest<HTMLElement>(selector);
    if (element) handle(element, event);
  });
}

export function openDialog(id: string): void {
  within(byId(id), ".problem").hidden = true;
  byId<HTMLDialogElement>(id).showModal();
}

export function openDialogsOnClick(): void {
  onClick("[data-opens]", (button) => openDialog(button.dataset.opens!));
  onClick("dialog [data-close]", (button) => button.closest("dialog")!.close());
}

/** Sets what a dialog's form does, if the page has it. After a failure it stays open, and says why. */
export function onDialog(id: string, action: (fields: FormData) => Promise<unknown>): void {
  const dialog = document.querySelector<HTMLDialogElement>(`dialog#${id}`);
  if (!dialog) return;
  const form = within<HTMLFormElement>(dialog, "form");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await action(new FormData(form));
      dialog.close();
      form.reset();
    } catch (error) {
      Object.assign(within(form, ".problem"), { textContent: messageOf(error), hidden: false });
    } finally {
      form.ariaBusy = null;
    }
  };
}
