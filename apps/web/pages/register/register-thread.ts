import { answerWith } from "../../shell/thread-side.ts";
import { compare, examine, type RegisterCall } from "./tasks.ts";

answerWith((call: RegisterCall) => ("file" in call ? examine(call.file) : compare(call.before, call.after)));
