import { watch } from "../ui/live";

watch();
