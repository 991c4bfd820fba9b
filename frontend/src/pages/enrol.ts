import { textsOf } from "../galleries/fields";
import { areNamesRight } from "../galleries/names";
import { type Details, isArchive, Sending } from "../galleries/sending";
import { onSubmit, showProblem } from "../ui/actions";
import { byId, within } from "../ui/elements";

const form = byId<HTMLFormElement>("enrol");
const pickers = within(form, ".pickers");
const choices = byId<HTMLFieldSetElement>("choices");
let files: File[] = [];
let sending: Sending | undefined;

function pick(picked: FileList | null | undefined): void {
  if (!picked?.length || choices.disabled) return;
  files = [...picked];
  const folder = files[0]!.webkitRelativePath.split("/")[0];
  const what = files.length === 1 ? files[0]!.name : `${files.length.toLocaleString("en")} files`;
  const megabytes = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
  byId("picked").textContent = `${what}${folder ? ` in ${folder}` : ""}, ${megabytes.toFixed(1)} MB`;
  const kind = folder ? "folder" : isArchive(files) ? "archive" : "photos";
  for (const each of pickers.children) each.classList.toggle("armed", each.contains(byId(`pick-${kind}`)));
}

pickers.addEventListener("change", ({ target }) => {
  const input = target as HTMLInputElement;
  pick(input.files);
  input.value = ""; // so that the same choice can be made again
});
pickers.addEventListener("dragover", (event) => event.preventDefault());
pickers.addEventListener("drop", (event) => {
  event.preventDefault();
  const items = [...(event.dataTransfer?.items ?? [])];
  if (items.some((item) => item.webkitGetAsEntry()?.isDirectory))
    showProblem("A folder cannot be dropped. Press “Folder” and choose it.");
  else pick(event.dataTransfer?.files);
});

form.querySelector(".segments")?.addEventListener("change", ({ target }) => {
  for (const who of ["one", "several"]) {
    const isOff = who !== (target as HTMLInputElement).value;
    Object.assign(byId(who), { hidden: isOff, disabled: isOff });
  }
});

function detailsIn(fields: FormData): Details {
  const { person, who, ...texts } = textsOf(fields, "person", "who", "source", "name", "reference");
  if (who === "one" && !(texts.name + texts.reference).trim()) throw new Error("Give a name or a reference.");
  return { ...texts, person: person || undefined, joins_namesakes: fields.has("joins_namesakes") };
}

/** A browser refuses to read a file that was saved again after it was chosen, as a mended table is. */
async function tableIn(input: HTMLInputElement | null): Promise<File | undefined> {
  const table = input?.files?.[0];
  await table?.arrayBuffer().catch(() => {
    input!.value = "";
    throw new Error("The table of names has changed since you chose it. Choose it again.");
  });
  return table;
}

function showSending(share: number | undefined): void {
  const isSending = share !== undefined;
  choices.disabled = byId<HTMLButtonElement>("send").disabled = isSending;
  byId("stop").hidden = !isSending;
  Object.assign(byId("sent"), { hidden: !isSending, value: share ?? 0 });
  byId("sending").textContent = !isSending ? "" : share < 1 ? "Uploading. Keep this page open." : "Checking…";
}

onSubmit(form, async () => {
  if (!files.length) throw new Error("Choose a folder, a ZIP or photos first.");
  const details = detailsIn(new FormData(form));
  const table = await tableIn(form.querySelector("#pick-table:enabled"));
  if (sending?.files !== files || JSON.stringify(sending.details) !== JSON.stringify(details)) {
    void sending?.cancel();
    sending = new Sending(byId("gallery").dataset.id!, details, files);
  }
  showSending(0);
  try {
    const preview = await sending.send(table, showSending);
    const page = (await areNamesRight(preview)) && (await sending.start());
    showSending(undefined);
    if (page) location.assign(page);
  } catch (error) {
    showSending(undefined);
    if (!sending.isCancelled) throw error;
    sending = undefined;
  }
});

byId("stop").addEventListener("click", () => void sending?.cancel());
addEventListener("beforeunload", (event) => choices.disabled && event.preventDefault());
