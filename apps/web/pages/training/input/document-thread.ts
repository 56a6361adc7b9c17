import { answerWith } from "../../../shell/thread-side.ts";
import { DOCUMENT_TASKS } from "./document-tasks.ts";
import type { DocumentCall } from "./read-document.ts";

answerWith<DocumentCall>(({ task, file, name }) => DOCUMENT_TASKS[task](file, name));
