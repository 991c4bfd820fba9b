import { refresh } from "./live";

const TYPING_MS = 250;

/** Narrows the page's live parts as a form of filters changes. The address keeps them, to share or reload. */
export function applyAsTheyChange(form: HTMLElement | null): void {
  if (!(form instanceof HTMLFormElement)) return;
  let timer: number | undefined;
  const apply = (event: Event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      const given = [...new FormData(form)].filter(([, value]) => value) as [string, string][];
      const address = Object.assign(new URL(location.href), {
        search: new URLSearchParams(given).toString(),
      });
      history.replaceState(null, "", address);
      void refresh();
    }, TYPING_MS);
  };
  form.addEventListener("input", apply);
  form.addEventListener("submit", apply);
}
