/** Shows one of the page's [data-source] parts at a time, as its tabs choose. */
export class Sources {
  readonly parts = [...document.querySelectorAll<HTMLElement>("[data-source]")];
  private readonly tabs = [...document.querySelectorAll<HTMLInputElement>("#source-tabs input")];
  current = 0;

  constructor() {
    this.tabs.forEach((tab, index) => tab.addEventListener("change", () => this.show(index)));
  }

  show(index: number): void {
    this.current = index;
    this.parts.forEach((part, other) => (part.hidden = other !== index));
    this.tabs.forEach((tab, other) => (tab.checked = other === index));
  }
}
