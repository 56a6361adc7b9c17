import type { JsonDocument } from "../json/read-json.ts";
import { fieldName, show } from "../words.ts";
import type { Fault } from "./fault.ts";

export async function repeatedKeyFaults(document: JsonDocument): Promise<Fault[]> {
  if (!document.repeatsKeys) return [];
  const { mapSource } = await import("../json/source-map.ts");
  return mapSource(document.text)
    .repeatedKeys()
    .map(({ path, first }) => ({
      rule: "duplicate_key",
      path,
      onKey: true,
      message: `${fieldName(path)} is given twice, first at line ${first.line}, and readers differ on which value counts. Keep one.`,
      expected: "each key once",
      received: show(path.at(-1)),
      related: [first],
    }));
}
