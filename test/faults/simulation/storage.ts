// A disk that forgets what was not synced, and a ledger whose commits are atomic and durable. Every write
// is a point at which the authority can crash, just before it or just after.
import { memoryLedger } from "../../jobs/memory-ledger.ts";
import { NEVER } from "./world.ts";

const LEDGER_WRITES = ["admit", "update", "remove"];

export function createStorage(world, { crashAtPoint, fullRate, diskFull, databaseLost, onCommit }) {
  const kept = memoryLedger();
  const ledger = {
    ...kept,
    async update(jobId, change) {
      const [before, after] = await Promise.all([kept.read(jobId), kept.update(jobId, change)]);
      if (after) onCommit(before, after);
      return after;
    },
  };
  /** By path: `{data, isSynced, isNamed}`. A folder has no data. */
  const entries = new Map();
  const within = (folder) =>
    [...entries.keys()].filter((path) =>
      folder === "." ? !path.includes("/") : path.startsWith(`${folder}/`),
    );
  const remove = (path) => {
    for (const gone of [path, ...within(path)]) entries.delete(gone);
  };
  const disk = {
    write(path, data) {
      const [folder] = path.split("/");
      if (!entries.has(folder)) entries.set(folder, { isSynced: true, isNamed: false });
      entries.set(path, { data, isSynced: false, isNamed: entries.get(path)?.isNamed ?? false });
    },
    sync(path) {
      if (entries.has(path)) entries.get(path).isSynced = true;
      for (const child of within(path)) entries.get(child).isNamed = true;
    },
    remove,
    read: (path) => entries.get(path)?.data,
    list: (folder) => within(folder).map((path) => path.split("/").at(-1)),
  };

  const storage = {
    ledger,
    /** The crash points passed so far. Once the counting stops, there are no more. */
    points: 0,
    isCounting: true,
    paths: () => [...entries.keys()].filter((path) => path.includes("/")),
    /** Whether these bytes would outlast a crash now. */
    holdsDurably: (jobId, text) =>
      entries.get(jobId)?.isNamed &&
      within(jobId)
        .map((path) => entries.get(path))
        .some(({ data, isSynced, isNamed }) => isSynced && isNamed && Buffer.from(data).toString() === text),
    losePower() {
      for (const [path, entry] of entries) {
        if (!entry.isNamed && world.random.below(4) > 0) remove(path);
        if (!entry.isSynced) entry.data = entry.data.subarray(0, world.random.below(entry.data.length));
        Object.assign(entry, { isSynced: true, isNamed: true });
      }
    },
    /** The two as one generation of the authority sees them. */
    mount(process) {
      const passPoint = () => {
        if (storage.isCounting && ++storage.points === crashAtPoint) process.kill();
        return process.died.aborted ? NEVER : undefined;
      };
      const slowed = (target, writes) =>
        Object.fromEntries(
          Object.entries(target).map(([name, operation]) => [
            name,
            async (...args) => {
              // No limit of the simulation's depends on it.
              if (name === "retained") return operation(...args);
              await process.sleep(world.random.below(3));
              if (!writes.includes(name)) return operation(...args);
              if (world.strikes("disk full", fullRate)) throw diskFull();
              if (databaseLost && target === ledger && world.strikes("unanswered commit", 0.03)) {
                // It may never land, or do so after its caller has given up, though not after its successor starts.
                const land = () => process.died.aborted || operation(...args).catch(() => {});
                if (world.random.below(2)) world.after(world.random.below(20), land);
                throw databaseLost();
              }
              await passPoint();
              const result = await operation(...args);
              await passPoint();
              return result;
            },
          ]),
        );
      return { ledger: slowed(ledger, LEDGER_WRITES), disk: slowed(disk, ["write", "sync", "remove"]) };
    },
  };
  return storage;
}
