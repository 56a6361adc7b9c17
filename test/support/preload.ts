import { afterAll } from "bun:test";
import { removeScratchFolders } from "./cli.ts";

afterAll(removeScratchFolders);
