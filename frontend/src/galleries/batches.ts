export const MAX_FILE_BYTES = 100_000_000;
const BATCH_BYTES = 8 * 2 ** 20;
const BATCH_FILES = 50;

/** Runs of files that each fit in one request. A file that is too large for any is sent by name, and weighs nothing. */
export function inBatches<Sized extends { size: number }>(files: Sized[]): Sized[][] {
  const batches: Sized[][] = [];
  let room = -1;
  for (const file of files) {
    const size = file.size > MAX_FILE_BYTES ? 0 : file.size;
    if (size > room || batches.at(-1)!.length === BATCH_FILES) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)!.push(file);
    room -= size;
  }
  return batches;
}
