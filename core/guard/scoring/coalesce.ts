import type { Nli, NliPair, NliScores } from "../checking/nli.ts";

interface Gathering {
  readonly pairs: NliPair[];
  readonly signals: Set<AbortSignal | undefined>;
  readonly scores: Promise<NliScores[]>;
}

/** Makes one call of the model out of those that are made side by side, as the answers of a batch make theirs. */
export function coalesce(nli: Nli): Nli {
  let open: Gathering | undefined;

  async function flush(): Promise<NliScores[]> {
    const { pairs, signals } = open!;
    open = undefined;
    return nli.infer(pairs, signals.size === 1 ? [...signals][0] : undefined);
  }

  return {
    info: nli.info,
    countTokens: (text) => nli.countTokens(text),
    infer(pairs, signal) {
      open ??= { pairs: [], signals: new Set(), scores: Promise.resolve().then(flush) };
      const start = open.pairs.length;
      open.pairs.push(...pairs);
      open.signals.add(signal);
      return open.scores.then(
        (scores) => scores.slice(start, start + pairs.length),
        // One answer can fail the whole call; asking again one by one lets it fail alone.
        () => nli.infer(pairs, signal),
      );
    },
  };
}
