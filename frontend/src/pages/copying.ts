import { onAction } from "../ui/actions";
import { byId } from "../ui/elements";

// A page that answers a form with a secret: reloading it must not send the form again.
history.replaceState(null, "", location.href);

onAction("copy", async (id) => {
  await navigator.clipboard.writeText(byId(id).innerText);
  byId("copied").textContent = "Copied";
});
