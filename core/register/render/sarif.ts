import type { Finding, Place } from "../../../schemas/register/validation.ts";
import { RULES } from "../rules.ts";

/** One file's part of a SARIF log. */
export interface SarifFile {
  /** A URI, or a path from the repository's root with forward slashes, percent-encoded. */
  readonly uri: string;
  readonly findings: readonly Finding[];
  /** Why the file could not be checked, if it could not. */
  readonly error?: string | undefined;
}

/**
 * Findings as a SARIF 2.1.0 log, which code-scanning services show beside the lines of a pull request.
 *
 * @example
 * const { findings } = await validateRegister(text);
 * await writeFile("register.sarif", JSON.stringify(toSarif([{ uri: "register.json", findings }])));
 */
export function toSarif(files: readonly SarifFile[], toolVersion?: string): Record<string, unknown> {
  const ids = Object.keys(RULES);
  const rules = Object.entries(RULES).map(([id, { severity, summary }]) => ({
    id,
    shortDescription: { text: summary },
    defaultConfiguration: { level: severity },
  }));
  const results = files.flatMap(({ uri, findings }) =>
    findings.map((finding) => ({
      ruleId: finding.rule,
      ruleIndex: ids.indexOf(finding.rule),
      level: finding.severity,
      message: plainMessage(finding.message),
      locations: [location(uri, finding)],
      relatedLocations: (finding.related ?? []).map((place, id) => ({ id, ...location(uri, place) })),
      properties: { expected: finding.expected, received: finding.received },
    })),
  );
  const failures = files.flatMap(({ uri, error }) =>
    error === undefined
      ? []
      : [
          {
            level: "error",
            message: plainMessage(error),
            locations: [{ physicalLocation: { artifactLocation: { uri } } }],
          },
        ],
  );
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "tercet register", ...(toolVersion && { version: toolVersion }), rules } },
        invocations: [{ executionSuccessful: failures.length === 0, toolExecutionNotifications: failures }],
        columnKind: "utf16CodeUnits",
        results,
      },
    ],
  };
}

/** In a SARIF message `[text](target)` is a link, which a quoted value must not become. */
function plainMessage(text: string): { text: string } {
  return { text: text.replaceAll("](", "\\](") };
}

function location(uri: string, { pointer, line, column, end_column }: Place): object {
  return {
    physicalLocation: {
      artifactLocation: { uri },
      region: { startLine: line, startColumn: column, endColumn: end_column },
    },
    logicalLocations: [{ fullyQualifiedName: pointer }],
  };
}
