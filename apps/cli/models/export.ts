import { type Command, Option } from "commander";
import { TercetError } from "../../../core/common/errors.ts";
import { formatBytes } from "../../../core/common/format.ts";
import type { Precision } from "../../../core/models/pair-classifier.ts";
import { PRECISIONS } from "../../../schemas/models/config.ts";
import type { OnnxExport, TensorrtExport } from "../../../schemas/models/export.ts";
import type { ExportOptions } from "../../../worker/models/export/export-onnx.ts";
import type { TensorrtOptions } from "../../../worker/models/export/export-tensorrt.ts";
import { integerFlag } from "../flag-parsers.ts";
import { print, printable, printJson, table } from "../terminal.ts";
import { modelNamed, withModelProgress } from "./model-progress.ts";

interface ExportFlags {
  format: "onnx" | "tensorrt";
  model: string;
  precision?: Precision;
  out?: string;
  maxTokens?: number;
  maxBatch?: number;
  force?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .description("Convert a DeBERTa, BERT or RoBERTa checkpoint to ONNX or TensorRT")
    .addOption(new Option("--format <format>", "what to write").choices(["onnx", "tensorrt"]).default("onnx"))
    .option("--model <id|dir>", "a hub name, a folder, or a tier: edge or full", "full")
    .addOption(
      new Option("--precision <type>", "default: float32, and float16 for tensorrt").choices(PRECISIONS),
    )
    .option("-o, --out <dir|file.onnx>", "where to write (default: <model>-<precision>)")
    .option("--max-tokens <n>", "the longest input (default: the model's)", integerFlag(8))
    .option("--max-batch <n>", "the largest batch of a TensorRT engine (default: 16)", integerFlag(1))
    .option("--force", "replace an earlier export")
    .option("--json", "print the result as JSON")
    .action(async ({ format, model, json, ...flags }: ExportFlags) => {
      if (format === "onnx" && flags.maxBatch !== undefined) {
        throw new TercetError(
          "invalid_arguments",
          "An ONNX graph takes any batch. Leave --max-batch out, or choose --format tensorrt.",
        );
      }
      const result = await withModelProgress((onProgress) =>
        run(format, { ...flags, model: modelNamed(model), onProgress }),
      );
      if (json) printJson(result);
      else print(printable(describe(result)));
    });
}

async function run(
  format: ExportFlags["format"],
  options: ExportOptions,
): Promise<OnnxExport | TensorrtExport> {
  if (format === "onnx")
    return (await import("../../../worker/models/export/export-onnx.ts")).exportOnnx(options);
  return (await import("../../../worker/models/export/export-tensorrt.ts")).exportTensorrt(
    options as TensorrtOptions,
  );
}

function describe(result: OnnxExport | TensorrtExport): string {
  const rows = [
    ["  graph", `${result.path} (${formatBytes(result.bytes)})`],
    ["  inputs", `${result.inputs.join(", ")}; up to ${result.max_tokens} tokens`],
    ["  output", result.outputs.join(", ")],
    ...("engine" in result ? [["  engine", result.engine]] : []),
  ];
  return `Exported ${result.model} as ${result.precision}.\n${table(rows, 2)}`;
}
