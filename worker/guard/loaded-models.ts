// Scorers in one process share their models. Each holds a handle rather than a session, so that
// clearing the cache frees the memory and breaks no scorer.
import type { PairClassifier } from "../../core/models/pair-classifier.ts";

interface Loaded {
  readonly classifier: Promise<PairClassifier>;
  readonly calls: Set<Promise<unknown>>;
}

const loaded = new Map<string, Loaded>();

/** The model under `key`, loaded by `load` whenever it is not in memory. */
export async function sharedClassifier(
  key: string,
  load: () => Promise<PairClassifier>,
): Promise<PairClassifier> {
  const first = await acquire(key, load).classifier;
  return {
    info: first.info,
    tokenize: (text) => first.tokenize(text),
    classify(...args) {
      const { classifier, calls } = acquire(key, load);
      const call = classifier.then((current) => current.classify(...args));
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
    dispose: () => release(key),
  };
}

/**
 * Frees the models that this process has loaded, once their running calls end. A scorer that is used
 * again loads its model again. The files on disk stay; `tercet models remove` deletes those.
 *
 * @example
 * await clearModelCache();
 */
export async function clearModelCache(): Promise<void> {
  await Promise.all([...loaded.keys()].map(release));
}

function acquire(key: string, load: () => Promise<PairClassifier>): Loaded {
  const known = loaded.get(key);
  if (known) return known;
  const entry = { classifier: load(), calls: new Set<Promise<unknown>>() };
  loaded.set(key, entry);
  entry.classifier.catch(() => loaded.get(key) === entry && loaded.delete(key));
  return entry;
}

async function release(key: string): Promise<void> {
  const entry = loaded.get(key);
  if (!entry) return;
  loaded.delete(key);
  await Promise.allSettled(entry.calls);
  await (await entry.classifier.catch(() => undefined))?.dispose();
}
