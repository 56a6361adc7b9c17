import type { AuditStore } from "../../core/guard/audit/audit-store.ts";
import { moduleBeside } from "../jobs/processes/guarded-group.ts";
import { TaskThread } from "../threads/task-thread.ts";

export interface AuditTasks extends AuditStore {
  close(): void;
}

/** A data directory's audit, on a thread of its own: a slow disk or a locked file then delays no request. */
export function openAuditThread(dataDir: string): AuditStore & { close(): Promise<void> } {
  const thread = new TaskThread<AuditTasks>(moduleBeside(import.meta.url, "audit-thread"), dataDir);
  let isUsed = false;
  const run: typeof thread.run = (task, ...args) => {
    isUsed = true;
    return thread.run(task, ...args);
  };
  return {
    append: (records) => run("append", records),
    query: (query) => run("query", query),
    get: (tenant, id) => run("get", tenant, id),
    label: (tenant, id, label) => run("label", tenant, id, label),
    prune: (retention) => run("prune", retention),
    async close() {
      if (isUsed) await thread.run("close").finally(() => thread.close());
    },
  };
}
