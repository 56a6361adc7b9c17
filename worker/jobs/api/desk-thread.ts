import { parentPort } from "node:worker_threads";
import { toRefusal } from "../../../core/jobs/refusal.ts";
import { SYSTEM } from "../system-environment.ts";
import type { DeskCall, DeskReply } from "./desk.ts";
import { DESK_TASKS } from "./desk-tasks.ts";

parentPort!.on("message", async ({ id, task, args }: DeskCall) => {
  let reply: DeskReply;
  try {
    reply = { id, value: await (DESK_TASKS[task] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    reply = { id, refusal: toRefusal(error, SYSTEM.warn) };
  }
  parentPort!.postMessage(reply);
});
