import { extname } from "node:path";
import { fileURLToPath } from "node:url";

/** The path of a module beside another, whether they run from source or built. */
export function moduleBeside(moduleUrl: string, name: string): string {
  return fileURLToPath(new URL(name + extname(moduleUrl), moduleUrl));
}
