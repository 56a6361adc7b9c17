import { createRequire } from "node:module";

/** The package's version, found by its own name so that source and build agree. */
export const VERSION: string = createRequire(import.meta.url)("tercet/package.json").version;
