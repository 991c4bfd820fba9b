import { api, withId } from "../api/client";
import { onAction, onSubmit, wireDialogs } from "../ui/actions";
import { byId } from "../ui/elements";
import { refresh, watch } from "../ui/live";

const form = document.querySelector<HTMLFormElement>("#new-report form");

onSubmit(form, async () => {
  const fields = new FormData(form!);
  const text = (name: string) => fields.get(name) as string;
  const body = {
    unit: text("unit"),
    author: text("author"),
    question: text("question"),
    with_bundle: fields.has("with_bundle"),
  };
  await api.POST("/api/cases/{id}/reports/", { ...withId(byId("case").dataset.id!), body });
  byId<HTMLDialogElement>("new-report").close();
  history.replaceState(null, "", location.pathname); // the new report is on the first page
  await refresh();
});
onAction("retry-report", (id) => api.POST("/api/reports/{id}/retry/", withId(id)).then(refresh));
wireDialogs();
watch();
