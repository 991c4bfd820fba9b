import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";
import { applyAsTheyChange } from "../ui/filters";

applyAsTheyChange(document.getElementById("filters"));

document.addEventListener("submit", (event) => {
  const consequence = event.submitter?.dataset.confirm;
  if (consequence && !confirm(consequence)) event.preventDefault();
});

onAction("copy-link", async () => {
  await navigator.clipboard.writeText(byId("password-link").textContent);
  byId("copied").textContent = "Copied";
});
