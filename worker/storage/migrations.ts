import type { Migration } from "./migrate.ts";

/** Every change to the database's shape, oldest first. Add to the end, and never edit a released one. */
export const MIGRATIONS: readonly Migration[] = [
  // Each subject keeps its migrations beside its tables.
];
