import { useRef, useState } from "preact/hooks";
import { messageOf, TercetError } from "../../../../core/common/errors.ts";
import { formatBytes } from "../../../../core/common/format.ts";
import { LARGEST_FILE_BYTES } from "../../../../core/knowledge/documents/draft.ts";
import type { IngestResult } from "../../../../schemas/knowledge/documents.ts";
import { api, isPassing } from "../../api/client.ts";
import { documentRoute, KNOWLEDGE } from "./routes.ts";

/** More belong in `tercet ingest`, which needs no tab to stay open. */
export const MOST_FILES = 500;

export interface Upload {
  readonly id: number;
  readonly file: File;
  /** `exists`: a document of this name has other content. `failed`: the fault is not the file's. */
  readonly state: "waiting" | "reading" | IngestResult["status"] | "exists" | "refused" | "failed";
  readonly notes: readonly string[];
}

export interface Uploads {
  readonly all: readonly Upload[];
  /** How many files were just turned away for being too many. */
  readonly surplus: number | undefined;
  add(files: readonly File[]): void;
  /** Sends a file again; if its name was taken, in that document's place. */
  repeat(upload: Upload): void;
  dismiss(): void;
}

export function isUnderWay({ state }: Upload): boolean {
  return state === "waiting" || state === "reading";
}

let lastId = 0;

/** Files go one at a time, so that the server's queue is not filled and each has an outcome of its own. */
export function useUploads(onStored: () => void): Uploads {
  const [all, setAll] = useState<readonly Upload[]>([]);
  const [surplus, setSurplus] = useState<number>();
  const queue = useRef(Promise.resolve());

  function enqueue({ id, file, state }: Upload): void {
    const note = (change: Partial<Upload>): void =>
      setAll((uploads) => uploads.map((upload) => (upload.id === id ? { ...upload, ...change } : upload)));
    note({ state: "waiting", notes: [] });
    queue.current = queue.current.then(async () => {
      note({ state: "reading" });
      try {
        const { status, notes } = await send(file, state === "exists");
        note({ state: status, notes });
        onStored();
      } catch (error) {
        note(outcomeOf(error));
      }
    });
  }

  return {
    all,
    surplus,
    add(files) {
      const isTooMany = all.filter(isUnderWay).length + files.length > MOST_FILES;
      setSurplus(isTooMany ? files.length : undefined);
      if (isTooMany) return;
      const added = files.map((file): Upload => ({ id: ++lastId, file, state: "waiting", notes: [] }));
      setAll((uploads) => [...(uploads.some(isUnderWay) ? uploads : []), ...added]);
      added.forEach(enqueue);
    },
    repeat: enqueue,
    dismiss: () => setAll([]),
  };
}

/** A file's name is its document's id, so that uploading it again does not store it twice. */
async function send(file: File, replaces: boolean): Promise<IngestResult> {
  // A server that refuses a body half sent may close the connection, and its reason is then lost.
  if (file.size > LARGEST_FILE_BYTES) {
    const detail = `It is ${formatBytes(file.size)}, and the limit is ${formatBytes(LARGEST_FILE_BYTES)}. Split it into several documents.`;
    throw new TercetError("document_too_large", detail, { kind: "too_large" });
  }
  const content = await file.arrayBuffer().catch((cause) => {
    throw new TercetError(
      "unreadable_file",
      "It cannot be read. If it is a folder, choose the files in it.",
      { cause },
    );
  });
  const docId = file.name.trim();
  const body = new FormData();
  body.set("file", new File([content], file.name));
  body.set("doc_id", docId);
  body.set("source", docId);
  return replaces ? api(documentRoute(docId), { method: "PUT", body }) : api(`${KNOWLEDGE}/upload`, { body });
}

function outcomeOf(error: unknown): Partial<Upload> {
  if (error instanceof TercetError && error.code === "document_exists")
    return {
      state: "exists",
      notes: ["A document of this name is stored, with other content. Replace it, or rename the file."],
    };
  return { state: isPassing(error) ? "failed" : "refused", notes: [messageOf(error)] };
}
