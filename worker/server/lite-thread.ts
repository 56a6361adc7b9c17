import { createChecker } from "../../core/guard/checking/create-checker.ts";
import { serveTasks } from "../threads/task-thread.ts";

const { check } = createChecker({ tier: "lite" });
serveTasks({ check });
