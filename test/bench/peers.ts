import { existsSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";

const PEERS = join(import.meta.dir, "../../.cache/peers");

/** The path of a Python that has these PyPI packages, installed into an ignored folder on first use. */
export async function pythonWith(packages) {
  const python = join(PEERS, "bin/python");
  if (!existsSync(python)) await $`python3 -m venv ${PEERS}`;
  await $`${python} -m pip install --quiet ${packages}`;
  return python;
}
