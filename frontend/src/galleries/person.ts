import { api, withId } from "../api/client";
import { onClick, onDialog } from "../team/dialogs";
import { onAction } from "../ui/actions";
import { confirmed } from "../ui/confirming";
import { byId } from "../ui/elements";
import { textsOf } from "./fields";

const reload = () => location.reload();

export function wirePerson(gallery: string, person: string): void {
  onDialog("rename-person", (fields) => {
    const body = textsOf(fields, "name", "reference");
    return api.PATCH("/api/gallery-people/{id}/", { ...withId(person), body }).then(reload);
  });
  onDialog("remove-person", async () => {
    await api.DELETE("/api/gallery-people/{id}/", withId(person));
    location.assign(`/galleries/${gallery}/`);
  });
  onClick("[data-edits]", ({ dataset }) => {
    byId<HTMLInputElement>("source-photo").value = dataset.edits!;
    byId<HTMLInputElement>("source").value = dataset.text!;
  });
  onDialog("change-source", (fields) => {
    const { photo, source } = textsOf(fields, "photo", "source");
    return api.PATCH("/api/gallery-photos/{id}/", { ...withId(photo), body: { source } }).then(reload);
  });
  onAction("remove-photo", async (photo) => {
    const consequence = "The photo and its template will be deleted for good.";
    if (!(await confirmed({ question: "Remove this photo?", consequence, verb: "Remove for good" }))) return;
    await api.DELETE("/api/gallery-photos/{id}/", withId(photo)).then(reload);
  });
}
