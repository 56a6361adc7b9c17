// How each root cause is reported once. The structural check turns a document into a draft: a copy that
// holds only its sound values. Each later check reads the draft, skips what is undefined, and withdraws
// the values that it blames, so that no check after it complains of their consequences.
import type { Payload } from "../../../schemas/register/register.ts";
import type { Row } from "../../../schemas/register/row.ts";
import type { Place } from "../../../schemas/register/validation.ts";
import { type Path, setAt } from "../json/path.ts";
import type { RuleId } from "../rules.ts";

/** A finding before it has a line and column. */
export interface Fault {
  readonly rule: RuleId;
  readonly path: Path;
  readonly message: string;
  readonly expected: string;
  readonly received: string;
  readonly suggestion?: string | undefined;
  readonly related?: readonly (Path | Place)[];
  /** The key is at fault, not its value. */
  readonly onKey?: boolean;
}

/** A value in which any part may have been withdrawn. Lists keep their length. */
export type Draft<Value> = Value extends readonly (infer Item)[]
  ? (Draft<Item> | undefined)[]
  : Value extends object
    ? { [Key in keyof Value]?: Draft<Value[Key]> | undefined }
    : Value;

export interface Inspection {
  readonly payload: Draft<Payload>;
  /** Records a fault, and withdraws the values at these paths: by default, the fault's own. */
  report(fault: Fault, withdrawn?: readonly Path[]): void;
  withdraw(path: Path): void;
}

export function inspectionOf(payload: Draft<Payload>, faults: Fault[]): Inspection {
  const withdraw = (path: Path): void => setAt({ payload }, path, undefined);
  return {
    payload,
    withdraw,
    report(fault, withdrawn = [fault.path]) {
      faults.push(fault);
      withdrawn.forEach(withdraw);
    },
  };
}

export const ROWS_PATH: Path = ["payload", "configurations"];

export interface PlacedRow {
  readonly row: Draft<Row>;
  readonly path: Path;
}

/** The rows that are at least objects. */
export function rowsOf(payload: Draft<Payload>): PlacedRow[] {
  return (payload.configurations ?? []).flatMap((row, index) =>
    row ? [{ row, path: [...ROWS_PATH, index] }] : [],
  );
}

/** A value of the draft if no part of it was withdrawn. */
export function whole(leaf: unknown): unknown {
  return Array.isArray(leaf) && leaf.includes(undefined) ? undefined : leaf;
}
