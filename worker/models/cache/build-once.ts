import { join } from "node:path";
import { type FileContent, writeAtomic } from "../../files/write-atomic.ts";
import { recordFiles, soundContents, sweepDrafts } from "./contents.ts";

/** The path of a folder in a model's entry, which `build` fills unless it is there and whole. */
export async function buildOnce(
  entry: string,
  name: string,
  build: () => Promise<Record<string, FileContent>>,
): Promise<string> {
  const folder = join(entry, name);
  if (await soundContents(folder)) return folder;
  const built = await build();
  await sweepDrafts(entry);
  for (const [file, content] of Object.entries(built)) await writeAtomic(join(folder, file), content);
  await recordFiles(folder, Object.keys(built));
  return folder;
}
