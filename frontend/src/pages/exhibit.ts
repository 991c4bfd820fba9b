import { wireEvidence } from "../evidence/actions";
import { wireDialogs } from "../evidence/dialogs";
import { byId } from "../ui/elements";

wireEvidence();
wireDialogs(byId("exhibit").dataset.id!);
