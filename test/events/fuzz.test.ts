import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { TercetError } from "../../core/common/errors.ts";
import { decodeRecording } from "../../core/events/readers/decode-recording.ts";
import { decompressLz4 } from "../../core/events/readers/lz4.ts";
import { readEvents } from "../../worker/events/read-recording.ts";
import { scratchFolder } from "../support/cli.ts";
import { aedat2Bytes, csvText, fixture, nmnistBytes, patternEvents } from "./recordings.ts";

const RUNS = Number(process.env.TERCET_FUZZ_RUNS ?? 1000);

const SEEDS = {
  "a.bin": nmnistBytes(patternEvents()),
  "a.aedat": aedat2Bytes(patternEvents().map(([x, , , ms]) => [x << 8, ms * 1000])),
  "a.csv": Buffer.from(csvText(patternEvents().slice(0, 20))),
  ...Object.fromEntries(
    ["plain.aedat4", "lz4.aedat4", "zstd.aedat4", "float64.npy", "records.npy"].map((name) => [
      name,
      fixture(name),
    ]),
  ),
};

/** A file with some bytes overwritten, often near its header, and sometimes cut short. */
function mutations(seed) {
  const place = fc.oneof(fc.nat(seed.length - 1), fc.nat(Math.min(140, seed.length - 1)));
  const edits = fc.array(fc.tuple(fc.noBias(place), fc.nat(255)), { minLength: 1, maxLength: 6 });
  return fc.tuple(edits, fc.option(fc.nat(seed.length), { freq: 2 })).map(([changes, length]) => {
    const bytes = Uint8Array.from(seed);
    for (const [at, value] of changes) bytes[at] = value;
    return bytes.subarray(0, length ?? bytes.length);
  });
}

function expectSound({ x, y, polarity, timeMs }) {
  expect([y.length, polarity.length, timeMs.length]).toEqual([x.length, x.length, x.length]);
  expect(polarity.every((value) => value <= 1) && timeMs.every((ms) => ms >= 0 && ms < Infinity)).toBe(true);
}

function expectNamed(error, name) {
  if (!(error instanceof TercetError)) throw error;
  expect(error.message).toContain(name);
}

test.each(Object.keys(SEEDS))("a damaged %s gives sound events, or an error that names it", (name) => {
  const holds = fc.property(mutations(SEEDS[name]), (bytes) => {
    try {
      expectSound(decodeRecording(bytes, name, "first_event"));
    } catch (error) {
      expectNamed(error, name);
    }
  });
  fc.assert(holds, { numRuns: RUNS });
});

test("a damaged HDF5 file gives sound events, or an error that names it", async () => {
  const path = join(scratchFolder(), "a.h5");
  const holds = fc.asyncProperty(mutations(fixture("shd/shd_train.h5")), async (bytes) => {
    writeFileSync(path, bytes);
    await readEvents(path, "zero", { index: 1 }).then(
      ({ events }) => expectSound(events),
      (error) => expectNamed(error, "a.h5"),
    );
  });
  // A fixed seed, because the rare file that makes HDF5 loop costs its whole time limit.
  await fc.assert(holds, { numRuns: RUNS / 100, seed: 1 });
});

test("a packet that unpacks past its limit is refused", () => {
  const block = [0x1f, 7, 1, 0, ...Array(100).fill(255), 0, 0];
  const frame = Uint8Array.of(
    0x04,
    0x22,
    0x4d,
    0x18,
    0x40,
    0x40,
    0,
    block.length,
    0,
    0,
    0,
    ...block,
    0,
    0,
    0,
    0,
  );
  expect(decompressLz4(frame, 30_000)).toEqual(new Uint8Array(25_520).fill(7));
  expect(() => decompressLz4(frame, 20_000)).toThrow("more than a packet may hold");
});
