// Every version of every job's row, written by a trigger of the test's own, in the same transaction.
// The checkers read that and what clients were told, and share no code with the product.
import { expect } from "bun:test";
import { query } from "../../support/postgres.ts";

const ENDED = ["completed", "cancelled", "failed", "timed_out", "interrupted"];

export async function recordHistory(url) {
  await query(
    url,
    `CREATE TABLE public.history (at bigserial, job_id text, status text, attempt json, artifacts text);
    CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      INSERT INTO public.history VALUES (DEFAULT, NEW.job_id, NEW.status, NEW.attempt, NEW.artifacts::text);
      RETURN NULL;
    END $$;
    CREATE TRIGGER noted AFTER INSERT OR UPDATE ON tercet.jobs FOR EACH ROW EXECUTE FUNCTION public.note()`,
  );
  return async () =>
    Map.groupBy(await query(url, "SELECT * FROM public.history ORDER BY at"), (row) => row.job_id);
}

/** One worker at most, one end, and neither its status nor its files change after that. */
export function expectOneEnd(versions, events) {
  const workers = new Set(versions.flatMap(({ attempt }) => attempt?.worker?.pid ?? []));
  expect(workers.size).toBeLessThanOrEqual(1);
  const fromEnd = versions.slice(versions.findIndex(({ status }) => ENDED.includes(status)));
  expect(ENDED).toContain(fromEnd[0].status);
  expect(new Set(fromEnd.map(({ status, artifacts }) => status + artifacts)).size).toBe(1);

  expect(events.map(({ id }) => id)).toEqual(events.map((_, at) => at + 1));
  expect(events.filter(({ status }) => ENDED.includes(status))).toEqual([events.at(-1)]);
  const epochs = events.filter(({ event }) => event === "epoch").map(({ epoch }) => epoch);
  expect(epochs).toEqual(epochs.map((_, at) => epochs[0] + at));
}

/** All that a client was shown is still there, and each sealed file has the bytes that were sealed. */
export async function expectNothingLost(api, record, shown, events) {
  expect(events.slice(0, shown.length)).toEqual(shown);
  const lastSeal = events.findLast(({ event }) => event === "epoch");
  expect(record.artifacts.length).toBe(lastSeal ? 1 : 0);
  expect(record.result?.epoch).toBe(lastSeal?.epoch);
  for (const { name, sha256 } of record.artifacts) {
    const file = await fetch(`${api.url}/api/jobs/${record.job_id}/artifacts/${name}`);
    expect(Bun.CryptoHasher.hash("sha256", await file.bytes(), "hex")).toBe(sha256);
  }
}
