import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** One subject's folder in Tercet's cache: under `cacheDir`, else TERCET_CACHE, else the user's own cache. */
export function cacheFolder(subject: string, cacheDir?: string): string {
  const { TERCET_CACHE, XDG_CACHE_HOME } = process.env;
  const userCache = (): string => join(XDG_CACHE_HOME || join(homedir(), ".cache"), "tercet");
  return resolve(cacheDir || TERCET_CACHE || userCache(), subject);
}
