import { afterAll } from "bun:test";
import { createMemoryPolicies } from "../../core/guard/tenants/policy-store.ts";
import { createMemoryStore } from "../../core/knowledge/key-value-store.ts";
import { openAuditThread } from "../../worker/audit/open-audit-thread.ts";
import { openFactStore } from "../../worker/facts/sqlite-facts.ts";
import { openDatabase } from "../../worker/storage/open-database.ts";
import { openPolicyStore } from "../../worker/tenants/sqlite-policies.ts";
import { scratchFolder } from "../support/cli.ts";
import { auditStoreContract, factStoreContract, policyStoreContract } from "./store-contracts.ts";

const threads = [];
afterAll(() => Promise.all(threads.map((thread) => thread.close())));

policyStoreContract("in memory", () => createMemoryPolicies());
policyStoreContract("in SQLite", () => openPolicyStore(openDatabase(scratchFolder())));
factStoreContract("in memory", () => createMemoryStore());
factStoreContract("in SQLite", () => openFactStore(openDatabase(scratchFolder())));
auditStoreContract("in SQLite", () => {
  threads.push(openAuditThread(scratchFolder()));
  return threads.at(-1);
});
