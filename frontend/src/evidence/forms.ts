export function textOf(form: HTMLFormElement, name: string): string {
  const value = new FormData(form).get(name);
  return typeof value === "string" ? value.trim() : "";
}

export function readIntake(form: HTMLFormElement) {
  return {
    source: textOf(form, "source"),
    received_on: textOf(form, "received_on") || null,
    receipt: textOf(form, "receipt"),
  };
}

export function ticked(name: string): string[] {
  const boxes = document.querySelectorAll<HTMLInputElement>(`input[name=${name}]:checked`);
  return Array.from(boxes, (box) => box.value);
}
