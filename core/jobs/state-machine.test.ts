import { expect, test } from "bun:test";
import { hasEnded, transition } from "./state-machine.ts";

const process = (pid) => ({ host: "h", boot: "b", namespace: "n", pid, started: "1" });
const file = (name) => [{ name, bytes: 1, sha256: name }];
const PENDING = {
  job_id: "j",
  status: "pending",
  holds_slot: true,
  stop_requested: false,
  attempt: null,
  artifacts: [],
  details: {},
  seeds: file("seed"),
  result: null,
  last_event_id: 0,
};

const claim = { type: "claim", token: "t", launcher: process(1) };
const begin = { type: "begin", token: "t", worker: process(2) };
const stop = { type: "stop" };
const release = { type: "release" };
const reaped = { type: "reaped", token: "t" };
const seal = (sequence) => ({
  type: "seal",
  token: "t",
  sequence,
  artifacts: file(`s${sequence}`),
  result: { sequence },
  events: [{ event: "epoch", data: {} }],
});
const finish = (status, reaped = true) => ({
  type: "finish",
  token: "t",
  digest: status,
  artifacts: [],
  outcome: { status, result: null, error: null, reaped },
});
const seen = (supervisors, worker) => ({ type: "reconcile", supervisors, worker });
const after = (...triggers) =>
  triggers.reduce((job, trigger) => transition(job, trigger, "now").job, PENDING);

test.each([
  ["a claim runs it", [claim], "running", true],
  ["a stop before a claim cancels it", [stop, claim], "cancelled", false],
  ["a stop waits for the supervisor", [claim, begin, stop], "cancelling", true],
  ["the supervisor settles a stop", [claim, begin, stop, finish("cancelled")], "cancelled", false],
  ["work that ends as it is stopped is kept", [claim, begin, stop, finish("completed")], "completed", false],
  [
    "a group that was not reaped keeps its slot",
    [claim, begin, finish("timed_out", false), seen("alive", "alive")],
    "timed_out",
    true,
  ],
  [
    "until it is proven gone",
    [claim, begin, finish("timed_out", false), seen("gone", "gone")],
    "timed_out",
    false,
  ],
  [
    "a lost owner interrupts it, without freeing the slot",
    [claim, begin, seen("gone", "unknown")],
    "interrupted",
    true,
  ],
  [
    "an owner that cannot be probed leaves it unknown",
    [claim, begin, seen("unknown", "gone"), stop],
    "unknown",
    true,
  ],
  ["a claim that was not begun can be taken back", [claim, release], "pending", true],
  ["which settles a stop", [claim, stop, release], "cancelled", false],
  ["one that was begun cannot", [claim, begin, release], "running", true],
  ["a launcher's word frees a slot", [claim, begin, finish("failed", false), reaped], "failed", false],
  ["but only that of an ended job", [claim, begin, reaped], "running", true],
  [
    "an owner that is seen again restores it",
    [claim, seen("unknown", "gone"), stop, seen("alive", "gone")],
    "cancelling",
    true,
  ],
])("%s", (_, triggers, status, holds_slot) => {
  const job = after(...triggers);
  expect(job).toMatchObject({ status, holds_slot });
  expect(job.seeds).toHaveLength(hasEnded(status) ? 0 : 1);
});

test("a trigger that is repeated changes nothing", () => {
  const triggers = [claim, begin, seal(1), stop, finish("cancelled")];
  for (const [at, trigger] of triggers.entries()) {
    const job = after(...triggers.slice(0, at + 1));
    expect(transition(job, trigger, "later")).toEqual({ job, events: [] });
  }
});

test("an end without artifacts keeps those of the last seal", () => {
  expect(after(claim, begin, seal(1), seal(2), seal(1), finish("failed"))).toMatchObject({
    artifacts: file("s2"),
    result: { sequence: 2 },
  });
});

test.each([
  ["another token", [claim, { ...finish("completed"), token: "x" }]],
  ["a second worker", [claim, begin, { ...begin, worker: { ...process(2), started: "2" } }]],
  ["a worker for a claim that was taken back", [claim, release, { ...claim, token: "u" }, begin]],
  ["a gap in the seals", [claim, begin, seal(2)]],
  ["a seal after an interruption", [claim, begin, seen("gone", "alive"), seal(1)]],
  ["a finish that differs from the first", [claim, begin, finish("completed"), finish("failed")]],
])("refuses %s", (_, triggers) => {
  expect(() => after(...triggers)).toThrow(/Stop its worker/);
});
