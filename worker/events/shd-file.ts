import { resolve } from "node:path";
import type { File } from "h5wasm";
import { messageOf, TercetError } from "../../core/common/errors.ts";
import { refuseCompressed } from "../../core/events/layout/archives.ts";
import { damaged, type Events, truncated } from "../../core/events/readers/events.ts";
import { readShdIndex, type ShdIndex, shdRowReader } from "../../core/events/readers/shd.ts";
import { datasetFiles } from "./dataset-files.ts";

/** h5wasm is fastest at about this many rows a call. */
const ROWS_PER_READ = 100;

/** @param path The file's name after `folder`, and in errors. */
export async function readShdFileIndex(folder: string, path: string): Promise<ShdIndex> {
  const file = await openHdf5(folder, path);
  try {
    return translating(path, () => readShdIndex(file, path));
  } finally {
    file.close();
  }
}

/** The recordings at some rows of an SHD file, in the order asked for; ascending is fastest. */
export async function* readShdRows(
  folder: string,
  path: string,
  rows: readonly number[],
): AsyncGenerator<Events> {
  const file = await openHdf5(folder, path);
  try {
    const read = translating(path, () => shdRowReader(file, path));
    for (let first = 0, count = 1; first < rows.length; first += count, count = 1) {
      const start = rows[first]!;
      while (count < ROWS_PER_READ && rows[first + count] === start + count) count++;
      yield* translating(path, () => read(start, start + count));
    }
  } finally {
    file.close();
  }
}

async function openHdf5(folder: string, path: string): Promise<File> {
  refuseCompressed(datasetFiles(folder).peek(path, 8), folder + path);
  const h5wasm = await import("h5wasm/node");
  // Without this, HDF5 prints its own stack trace and returns nothing.
  (await h5wasm.ready).activate_throwing_error_handler();
  return translating(path, () => new h5wasm.File(resolve(folder + path), "r"));
}

function translating<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof TercetError) throw cause;
    if (messageOf(cause).includes("truncated file"))
      throw truncated(path, "it is shorter than its header says");
    throw damaged(path, "it cannot be read as HDF5", cause);
  }
}
