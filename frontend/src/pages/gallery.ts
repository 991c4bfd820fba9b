import { wireEnrolment } from "../galleries/enrolment";
import { wirePerson } from "../galleries/person";
import { wireList, wireSettings } from "../galleries/settings";
import { wireDialogs } from "../ui/actions";
import { applyAsTheyChange } from "../ui/filters";
import { watch } from "../ui/live";

const [gallery, person, enrolment] = ["gallery", "person", "enrolment"].map(
  (name) => document.getElementById(name)?.dataset.id,
);

wireDialogs();
applyAsTheyChange(document.getElementById("filters"));
if (gallery) {
  wireSettings(gallery);
  if (person) wirePerson(gallery, person);
  if (enrolment) wireEnrolment(gallery, enrolment);
} else {
  wireList();
}
watch();
