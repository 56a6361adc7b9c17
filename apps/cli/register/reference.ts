import { registerJsonSchema } from "../../../core/register/json-schema.ts";
import { RULES } from "../../../core/register/rules.ts";
import { print, printJson, table } from "../terminal.ts";

export function schema({ overlay }: { overlay?: boolean }): void {
  printJson(registerJsonSchema(overlay ? "overlay" : "register"));
}

export function rules({ json }: { json?: boolean }): void {
  const all = Object.entries(RULES).map(([rule, about]) => ({ rule, ...about }));
  if (json) printJson(all);
  else
    print(
      table(
        all.map(({ rule, severity, summary }) => [rule, severity, summary]),
        3,
      ),
    );
}
