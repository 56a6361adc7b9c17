import { describe, expect, test } from "bun:test";
import { DEFAULT_MODELS } from "../../core/models/default-models.ts";
import { loadClassifier } from "../../worker/models/load-classifier.ts";
import { logitError, recorded } from "./support.ts";

/** The first run downloads 750 MB. */
const WITH_DOWNLOAD = 600_000;

describe.each(Object.entries(recorded.real))("%s", (model, { token_ids, pairs }) => {
  test(
    "has Python's token ids, and its logits in float32",
    async () => {
      const classifier = await loadClassifier({ model, precision: "float32", runtime: "native-cpu" });
      expect(recorded.texts.map(classifier.tokenize)).toEqual(token_ids);
      expect((await logitError(classifier, pairs)).largest).toBeLessThan(2e-4);
      await classifier.dispose();
    },
    WITH_DOWNLOAD,
  );
});

describe.each(Object.values(DEFAULT_MODELS))("$name", ({ name, files }) => {
  test.each(["native-cpu", "wasm"])(
    "defaults to int8, which stays close to float32 on %s",
    async (runtime) => {
      const classifier = await loadClassifier({ model: name, runtime });
      expect(classifier.info).toMatchObject({
        precision: "int8",
        runtime,
        digest: files["model.safetensors"].sha256,
      });
      const error = await logitError(classifier, recorded.real[name].pairs);
      expect(error.mean).toBeLessThan(0.15);
      expect(error.largest).toBeLessThan(1);
      await classifier.dispose();
    },
    WITH_DOWNLOAD,
  );
});

test(
  "inference leaves the event loop free",
  async () => {
    const classifier = await loadClassifier({ model: DEFAULT_MODELS.edge.name });
    let turns = 0;
    let running = true;
    const done = classifier.classify([[new Array(400).fill(500), [600]]]).finally(() => {
      running = false;
    });
    for (; running; turns++) await new Promise(setImmediate);
    await done;
    // A run on this thread would allow a turn or two.
    expect(turns).toBeGreaterThan(10);
    await classifier.dispose();
  },
  WITH_DOWNLOAD,
);
