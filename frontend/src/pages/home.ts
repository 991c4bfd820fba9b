import { api } from "../api/client";
import { detailsIn } from "../model/details";
import { attempt, onSubmit, wireDialogs } from "../ui/actions";
import { byId } from "../ui/elements";
import { applyAsTheyChange } from "../ui/filters";

const form = byId<HTMLFormElement>("new-case");

wireDialogs();
applyAsTheyChange(document.getElementById("filters"));

onSubmit(form, async () => {
  const { data } = await api.POST("/api/cases/", { body: detailsIn(new FormData(form)) });
  location.assign(data!.page);
});

document.getElementById("sample")?.addEventListener("click", () =>
  attempt(async () => {
    const { data } = await api.POST("/api/cases/sample/");
    location.assign(data!.page);
  }),
);
