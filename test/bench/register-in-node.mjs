// The part of register.ts that runs on Node.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [ROUNDS, CHECKS_A_ROUND, WARM_UP_ROUNDS] = [30, 20, 5];

const [mode, dist, file, schemaText] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(join(dist, path)));

async function ajvCheck(schema) {
  const { default: Ajv } = await import("ajv/dist/2020.js");
  const { default: addFormats } = await import("ajv-formats");
  const { sha256Hex } = await load("core/common/digest.js");
  const { canonicalParsed } = await load("core/register/json/canonical.js");
  const conforms = addFormats(new Ajv({ allErrors: true })).compile(schema);
  return async (text) => {
    const register = JSON.parse(text);
    return (
      conforms(register) && (await sha256Hex(canonicalParsed(register.payload))) === register.payload_sha256
    );
  };
}

async function mustPass(check, text) {
  if (!(await check(text))) throw new Error(`${file} is not a valid register.`);
}

/** The two sides take turns, so that a busy machine slows both alike. */
async function timeWarm(checks, text) {
  const samples = Object.fromEntries(Object.keys(checks).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [name, check] of Object.entries(checks)) {
      const [started, usage] = [performance.now(), process.cpuUsage()];
      for (let run = 0; run < CHECKS_A_ROUND; run++) await mustPass(check, text);
      const { user, system } = process.cpuUsage(usage);
      const [cpu, wall] = [(user + system) / 1000, performance.now() - started];
      if (round >= 0) samples[name].push({ cpu: cpu / CHECKS_A_ROUND, wall: wall / CHECKS_A_ROUND });
    }
  }
  return samples;
}

if (mode === "once") await mustPass(await ajvCheck(JSON.parse(schemaText)), readFileSync(file, "utf8"));
else {
  const { registerJsonSchema, validateRegister } = await load("apps/sdk/register.js");
  const checks = async () => ({
    tercet: async (text) => (await validateRegister(text)).valid,
    "ajv, with the same parse and digest": await ajvCheck(registerJsonSchema()),
  });
  const result =
    mode === "schema" ? registerJsonSchema() : await timeWarm(await checks(), readFileSync(file, "utf8"));
  console.log(JSON.stringify(result));
}
