import { expect, test } from "bun:test";
import { compare, readSnapshot } from "./snapshot.ts";
import { SURFACES } from "./surfaces.ts";

test.each(Object.keys(SURFACES))("the public %s are those of the snapshot", async (name) => {
  const { broken, unrecorded } = compare(readSnapshot(name), await SURFACES[name]());
  expect(broken, "Users rely on these. Bring them back.").toEqual([]);
  expect(unrecorded, "New, and promised from the next release on. If meant, `npm run record-api`.").toEqual(
    [],
  );
});
