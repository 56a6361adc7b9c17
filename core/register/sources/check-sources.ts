import type { Binding } from "../../../schemas/register/register.ts";
import type { SourcePayloads } from "../../../schemas/register/sources.ts";
import { SOURCE_NAMES, type SourceName } from "../../../schemas/register/vocabulary.ts";
import { TercetError } from "../../common/errors.ts";
import type { Draft, Fault, Inspection } from "../check/fault.ts";
import type { Path } from "../json/path.ts";
import { fieldName, show } from "../words.ts";
import { checkJoin } from "./check-join.ts";
import { loadSource, type ReadSource } from "./load-source.ts";

const BINDINGS_PATH: Path = ["payload", "source_bindings"];

/** Each binding matches its file, and the rows match every source that could be read. */
export async function checkSources(inspection: Inspection, read: ReadSource): Promise<void> {
  const payloads: Partial<SourcePayloads> = {};
  const faults: Fault[] = [];
  for (const name of SOURCE_NAMES) {
    const stated = inspection.payload.source_bindings?.[name];
    if (stated?.path === undefined) continue;
    try {
      const { binding, payload } = await loadSource(name, stated.path, read);
      Object.assign(payloads, { [name]: payload });
      faults.push(...bindingFaults(name, stated, binding));
    } catch (error) {
      if (!(error instanceof TercetError)) throw error;
      faults.push(unusableSource(name, stated.path, error));
    }
  }
  const wrongFolder = faults.filter((fault) => fault.received === NO_FILE).length === SOURCE_NAMES.length;
  for (const fault of wrongFolder ? [noSources(faults)] : faults) inspection.report(fault, []);
  checkJoin(inspection, payloads);
}

const NO_FILE = "no such file";

function unusableSource(name: SourceName, file: string, error: TercetError): Fault {
  const unreadable = error.code === "source_path" || error.code === "source_not_found";
  const path = unreadable ? [...BINDINGS_PATH, name, "path"] : [...BINDINGS_PATH, name];
  return {
    rule: unreadable ? "source_path" : "source_content",
    path,
    message: `${fieldName(path)}: ${error.message}`,
    expected: unreadable ? "a readable file inside the sources folder" : `a sound, sealed ${name}`,
    received: error.code === "source_not_found" ? NO_FILE : show(file),
  };
}

function noSources([first, ...others]: Fault[]): Fault {
  const message = `None of the four sources is in the sources folder. Name the folder that the bindings' paths start from, which is often the register's own.`;
  return { ...first!, message, related: others.map((fault) => fault.path) };
}

function bindingFaults(name: SourceName, stated: Draft<Binding>, actual: Binding): Fault[] {
  const differs = (field: keyof Binding): boolean =>
    stated[field] !== undefined && stated[field] !== actual[field];
  const fault = (field: keyof Binding, advice: string, related: (keyof Binding)[] = []): Fault => ({
    rule: "source_binding",
    path: [...BINDINGS_PATH, name, field],
    message: `${fieldName([...BINDINGS_PATH, name, field])} does not match ${show(actual.path)}, which gives ${show(actual[field])}. ${advice}`,
    expected: show(actual[field]),
    received: show(stated[field]),
    related: related.map((other) => [...BINDINGS_PATH, name, other]),
  });
  const faults = differs("schema") ? [fault("schema", "Correct the binding.")] : [];
  if (differs("payload_sha256") && differs("file_sha256")) {
    const advice =
      'The source has changed since it was bound, so file_sha256 differs too. Run "tercet register build".';
    faults.push(fault("payload_sha256", advice, ["file_sha256"]));
  } else if (differs("payload_sha256")) faults.push(fault("payload_sha256", "Correct the binding."));
  else if (differs("file_sha256")) {
    const advice =
      "Its content is as bound, so if the digest was right, the file's line ends, encoding or layout have changed. Restore its bytes, or bind it again.";
    faults.push(fault("file_sha256", advice));
  }
  return faults;
}
