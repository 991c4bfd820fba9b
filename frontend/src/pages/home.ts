import { api } from "../api/client";
import { attempt, onSubmit } from "../ui/actions";
import { byId } from "../ui/elements";

onSubmit(byId("new-case"), async () => {
  const { data } = await api.POST("/api/cases/", { body: { title: byId<HTMLInputElement>("title").value } });
  location.assign(data!.page);
});

document.getElementById("sample")?.addEventListener("click", () =>
  attempt(async () => {
    const { data } = await api.POST("/api/cases/sample/");
    location.assign(data!.page);
  }),
);
