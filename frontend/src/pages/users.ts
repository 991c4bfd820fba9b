import { confirmSubmissions } from "../ui/confirming";
import { applyAsTheyChange } from "../ui/filters";

applyAsTheyChange(document.getElementById("filters"));
confirmSubmissions();
