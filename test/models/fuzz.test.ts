import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { TercetError } from "../../core/common/errors.ts";
import { readArchitecture } from "../../core/models/checkpoint/architecture.ts";
import { Checkpoint } from "../../core/models/checkpoint/checkpoint.ts";
import { openSafetensors } from "../../core/models/checkpoint/safetensors.ts";
import { buildGraph } from "../../core/models/graph/build-graph.ts";
import { compileTokenizer } from "../../core/models/tokenizer/compile-tokenizer.ts";
import { openTokenizer } from "../../core/models/tokenizer/tokenizer.ts";
import { tiny } from "./support.ts";

const numRuns = Number(process.env.TERCET_FUZZ_RUNS ?? 150);
const read = (name, file) => readFileSync(join(tiny(name), file));
const anyText = fc.string({ unit: "binary" });

function tensorsOf(bytes) {
  return openSafetensors(
    { size: bytes.length, read: (offset, length) => new Uint8Array(bytes.subarray(offset, offset + length)) },
    "weights",
  );
}

/** Copies of a JSON document with one value, at any depth, replaced or removed. */
function mutationsOf(json) {
  const replacement = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.integer({ min: -2, max: 40 }),
    fc.constant(undefined),
  );
  return fc.tuple(fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), replacement).map(([steps, value]) => {
    const change = (node, [step, ...rest]) => {
      const keys = node && typeof node === "object" ? Object.keys(node) : [];
      if (step === undefined || keys.length === 0) return value;
      const key = keys[step % keys.length];
      return Object.assign(Array.isArray(node) ? [...node] : { ...node }, { [key]: change(node[key], rest) });
    };
    return JSON.parse(JSON.stringify(change(json, steps)));
  });
}

function worksOrIsRefused(inputs, use) {
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      await use(input);
    } catch (error) {
      expect(error).toBeInstanceOf(TercetError);
    }
  });
  return fc.assert(property, { numRuns });
}

describe.each(["deberta-v3", "deberta-v2", "bert", "roberta"])(
  "a spoiled %s works or gets a clear error",
  (name) => {
    const weights = read(name, "model.safetensors");
    const config = JSON.parse(read(name, "config.json"));
    const build = (json, bytes) =>
      buildGraph(
        new Checkpoint(readArchitecture(json, name), tensorsOf(bytes), name),
        { precision: "float32", input: "ids" },
        {},
      );

    test("config", () => worksOrIsRefused(mutationsOf(config), (json) => build(json, weights)));

    test("safetensors header", () => {
      const headerEnd = 8 + weights.readUInt32LE(0);
      return worksOrIsRefused(mutationsOf(JSON.parse(weights.subarray(8, headerEnd))), (header) => {
        const json = Buffer.from(JSON.stringify(header));
        return build(
          config,
          Buffer.concat([
            new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer),
            json,
            weights.subarray(headerEnd),
          ]),
        );
      });
    });

    test("safetensors bytes", () =>
      worksOrIsRefused(fc.tuple(fc.nat(40), fc.nat(255), fc.nat(2 * weights.length)), ([at, byte, length]) =>
        build(config, weights.with(at, byte).subarray(0, length)),
      ));

    test("tokenizer", () =>
      worksOrIsRefused(
        fc.tuple(mutationsOf(JSON.parse(read(name, "tokenizer.json"))), anyText),
        ([json, text]) => {
          const tokenizer = openTokenizer(compileTokenizer(json, name));
          tokenizer.frame(tokenizer.encode(text), tokenizer.encode("The bridge opened."));
        },
      ));
  },
);
