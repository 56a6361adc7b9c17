import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { TercetError } from "../../core/common/errors.ts";
import { didYouMean } from "../../core/common/near-miss.ts";
import { DEFAULT_MODELS, type PinnedModel } from "../../core/models/default-models.ts";
import { fileError } from "../files/file-error.ts";
import { readContents, recordFiles, type Stamps, soundContents, sweepDrafts } from "./cache/contents.ts";
import { hubEntry, localEntry, modelsFolder } from "./cache/layout.ts";
import type { CacheOptions } from "./cache/options.ts";
import { downloadFiles } from "./hub/download.ts";
import { listRemote } from "./hub/list-files.ts";

export const CONFIG = "config.json";
export const TOKENIZER = "tokenizer.json";
const WEIGHTS = { safetensors: ["model.safetensors"], onnx: ["model.onnx", "onnx/model.onnx"] };
const HUB_NAME = /^(\w[\w.-]{0,95}(?:\/\w[\w.-]{0,95})?)(?:@(\w[\w.-]{0,63}))?$/;

export type ModelFormat = keyof typeof WEIGHTS;

export interface ModelChoice extends CacheOptions {
  /** A name on the Hugging Face hub, with `@revision` if wanted, or a folder. */
  readonly model: string;
  /** Which of its files to use. Defaults to `safetensors` where the model has both. */
  readonly format?: ModelFormat;
}

/** A model's files on this machine, known to be whole. */
export interface ModelFiles {
  /** The hub name, or the last part of a folder's path. */
  readonly name: string;
  readonly folder: string;
  readonly format: ModelFormat;
  /** The safetensors or ONNX file, within `folder`. */
  readonly weights: string;
  readonly stamps: Stamps;
  /** The folder of the cache for what is built from these files. */
  readonly entry: string;
}

/** Finds a model in a folder or in the cache, and downloads what is missing or damaged. */
export function findModel(choice: ModelChoice): Promise<ModelFiles> {
  const { model } = choice;
  if (existsSync(model)) return findLocal(choice);
  const [, name, revision] = HUB_NAME.exec(model) ?? [];
  if (name) return findOnHub(name, revision, choice);
  return Promise.reject(
    new TercetError(
      "unknown_model",
      `Unknown model "${model}": there is no such folder, and it is not a hub name such as ${DEFAULT_MODELS.edge.name}.`,
      { kind: "not_found" },
    ),
  );
}

export function pinnedModel(name: string): PinnedModel | undefined {
  return Object.values(DEFAULT_MODELS).find((model) => model.name === name);
}

async function findLocal({ model, format, cacheDir }: ModelChoice): Promise<ModelFiles> {
  const path = resolve(model);
  const isFolder = statSync(path).isDirectory();
  const folder = isFolder ? path : dirname(path);
  if (!isFolder && !/\.(onnx|safetensors)$/.test(path)) {
    throw new TercetError(
      "invalid_model",
      `${model} is not a model. Name its folder, or its .safetensors or .onnx file.`,
    );
  }
  const candidates = isFolder ? candidatesFor(format) : [basename(path)];
  const names = chooseFiles(model, candidates, (name) => existsSync(join(folder, name)));
  const entry = join(modelsFolder(cacheDir), localEntry(path));
  const record = join(entry, "checkpoint-local");
  const stamps = await recordFiles(record, names, await readContents(record), folder).catch(
    (cause: unknown) => {
      throw fileError("read", model, cause);
    },
  );
  return describe(basename(path), folder, stamps, entry);
}

async function findOnHub(name: string, asked: string | undefined, choice: ModelChoice): Promise<ModelFiles> {
  const pinned = asked || choice.format === "onnx" ? undefined : pinnedModel(name);
  const revision = pinned?.revision ?? asked ?? "main";
  const entry = join(modelsFolder(choice.cacheDir), hubEntry(name));
  const folder = join(entry, `checkpoint-${revision}${choice.format === "onnx" ? "-onnx" : ""}`);
  const cached = await soundContents(folder);
  if (cached) return describe(name, folder, cached, entry);

  const remote = pinned ?? (await listRemote(name, revision, choice.signal).catch(suggestDefault(name)));
  const names = chooseFiles(name, candidatesFor(choice.format), (file) => file in remote.files);
  await sweepDrafts(entry);
  await downloadFiles(remote, names, folder, choice);
  return describe(name, folder, await recordFiles(folder, names), entry);
}

function suggestDefault(name: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof TercetError && error.code === "unknown_model")) throw error;
    const others = Object.values(DEFAULT_MODELS).flatMap((model) => (model.name === name ? [] : model.name));
    throw new TercetError(error.code, error.message + didYouMean(name, others), { kind: error.kind });
  };
}

function candidatesFor(format: ModelFormat | undefined): string[] {
  return format ? WEIGHTS[format] : Object.values(WEIGHTS).flat();
}

function chooseFiles(
  model: string,
  candidates: readonly string[],
  exists: (name: string) => boolean,
): string[] {
  const names = [CONFIG, TOKENIZER, candidates.find(exists) ?? candidates[0]!];
  const missing = names.filter((name) => !exists(name));
  if (missing.length === 0) return names;
  throw new TercetError(
    "incomplete_model",
    `The model ${model} has no ${missing.join(" and no ")}. It needs ${CONFIG}, ${TOKENIZER} and ${candidates.join(" or ")}, as transformers' save_pretrained writes them.`,
    { kind: "not_found" },
  );
}

function describe(name: string, folder: string, stamps: Stamps, entry: string): ModelFiles {
  const weights = Object.keys(stamps).at(-1)!;
  return { name, folder, format: weights.endsWith(".onnx") ? "onnx" : "safetensors", weights, stamps, entry };
}
