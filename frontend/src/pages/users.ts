import { onAction } from "../ui/actions";
import { confirmSubmissions } from "../ui/confirming";
import { byId } from "../ui/elements";
import { applyAsTheyChange } from "../ui/filters";

applyAsTheyChange(document.getElementById("filters"));
confirmSubmissions();

onAction("copy-link", async () => {
  await navigator.clipboard.writeText(byId("password-link").textContent);
  byId("copied").textContent = "Copied";
});
