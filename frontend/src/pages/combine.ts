import { byId } from "../ui/elements";

const form = byId("combine");
const most = Number(form.dataset.most);
const boxes = [...form.querySelectorAll<HTMLInputElement>("[name=face]")];

function count(): void {
  const chosen = boxes.filter((box) => box.checked).length;
  byId("count").textContent =
    chosen > most ? `${chosen} chosen, and the most is ${most}` : `${chosen} chosen`;
  byId<HTMLButtonElement>("continue").disabled = chosen < 2 || chosen > most;
}

form.addEventListener("change", ({ target }) => {
  // Two faces in one photo are two people.
  const { photo } = (target as HTMLElement).dataset;
  for (const box of boxes) if (box !== target && box.dataset.photo === photo) box.checked = false;
  count();
});
addEventListener("pageshow", count); // after Back has restored the ticks
count();
