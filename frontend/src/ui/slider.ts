import { byId } from "./elements";

/** A range input and the number box beside it, kept in step. */
export class Slider {
  private readonly range: HTMLInputElement;
  private readonly box: HTMLInputElement;

  constructor(id: string, onChange: (value: number) => void) {
    this.range = byId<HTMLInputElement>(id);
    this.box = byId<HTMLInputElement>(`${id}-number`);
    this.range.addEventListener("input", () => {
      this.box.value = this.range.value;
      onChange(this.value);
    });
    this.box.addEventListener("input", () => {
      if (Number.isNaN(this.box.valueAsNumber)) return; // a lone minus sign, on the way to a number
      this.range.value = this.box.value;
      onChange(this.value);
    });
    this.box.addEventListener("change", () => (this.box.value = this.range.value));
  }

  get value(): number {
    return this.range.valueAsNumber;
  }

  set value(value: number) {
    // Writing the same value again would overwrite what the user is typing.
    if (Math.round(value) === this.value) return;
    this.range.valueAsNumber = Math.round(value);
    this.box.value = this.range.value;
  }
}
