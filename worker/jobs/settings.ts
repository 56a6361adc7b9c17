import type * as v from "valibot";
import { parseAs, parseJson } from "../../core/common/parse.ts";
import { resolveLimits } from "../../core/jobs/limits.ts";
import {
  type AuthorityConfig,
  AuthorityConfigSchema,
  type Limits,
} from "../../schemas/jobs/authority-config.ts";
import { type LauncherConfig, LauncherConfigSchema } from "../../schemas/jobs/launcher-config.ts";
import { readText } from "../files/read-input.ts";

const MAX_CONFIG_BYTES = 2 ** 20;

export type Variables = Readonly<Record<string, string | undefined>>;

export async function readAuthorityConfig(path: string): Promise<AuthorityConfig & Limits> {
  const config = await readConfig(AuthorityConfigSchema, path);
  return { ...config, ...resolveLimits(config) };
}

export function readLauncherConfig(path: string): Promise<LauncherConfig> {
  return readConfig(LauncherConfigSchema, path);
}

/** The numbers that `SVC_STUDIO_<FIELD>` variables give for a schema's fields. A blank one counts as unset. */
export function numbersFromEnv<Schema extends v.StrictObjectSchema<v.ObjectEntries, undefined>>(
  schema: Schema,
  env: Variables,
): v.InferOutput<Schema> {
  const fields = Object.entries(schema.entries).map(([field, entry]) => {
    const variable = `SVC_STUDIO_${field.toUpperCase()}`;
    const text = env[variable]?.trim() || undefined;
    return [
      field,
      parseAs(entry, Number.isNaN(Number(text)) ? text : Number(text), variable, "invalid_setting"),
    ];
  });
  return Object.fromEntries(fields);
}

async function readConfig<Schema extends v.GenericSchema>(
  schema: Schema,
  path: string,
): Promise<v.InferOutput<Schema>> {
  return parseAs(schema, parseJson(await readText(path, MAX_CONFIG_BYTES), path), path, "invalid_config");
}
