import { afterAll } from "bun:test";
import { removeScratchFolders } from "./cli.ts";
import { removeSharedPostgres } from "./postgres.ts";

afterAll(removeScratchFolders);
afterAll(removeSharedPostgres);
