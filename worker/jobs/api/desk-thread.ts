import { serveTasks } from "../../threads/task-thread.ts";
import { DESK_TASKS } from "./desk-tasks.ts";

serveTasks(DESK_TASKS);
