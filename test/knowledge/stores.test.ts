import { describe } from "bun:test";
import { createMemoryKnowledgeStore } from "../../core/knowledge/memory-store.ts";
import { openKnowledgeStore } from "../../worker/knowledge/sqlite-knowledge-store.ts";
import { openDatabase } from "../../worker/storage/open-database.ts";
import { scratchFolder } from "../support/cli.ts";
import { knowledgeStoreContract } from "./store-contract.ts";

describe("the knowledge store in memory", () => knowledgeStoreContract(createMemoryKnowledgeStore));

describe("the knowledge store on SQLite", () =>
  knowledgeStoreContract((remembered) => openKnowledgeStore(openDatabase(scratchFolder()), remembered)));
