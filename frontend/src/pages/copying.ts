import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";

onAction("copy", async (id) => {
  await navigator.clipboard.writeText(byId(id).innerText);
  byId("copied").textContent = "Copied";
});
