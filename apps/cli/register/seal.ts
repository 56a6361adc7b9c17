import { countOf } from "../../../core/common/format.ts";
import { sealRegister } from "../../../core/register/seal.ts";
import { print, printable, printJson } from "../terminal.ts";
import { isFileName, readInput, writeResult } from "./files.ts";
import { noteWarnings } from "./output.ts";

export async function seal(
  file: string,
  { out = file, json }: { out?: string; json?: boolean },
): Promise<void> {
  const input = await readInput(file);
  const { register, text, changed, warnings } = await sealRegister(input.text, input);
  noteWarnings(warnings, input.name, input.text);
  if (!isFileName(out)) return writeResult(text, out);
  if (changed.length > 0 || out !== file) await writeResult(text, out);

  const { payload_sha256 } = register;
  if (json) return printJson({ file: out, valid: true, findings: warnings, payload_sha256, changed });
  const recounted = changed.filter((pointer) => pointer.startsWith("/payload/counts/")).length;
  const verdict = changed.length > 0 ? "sealed" : "already sealed";
  print(
    `${printable(out)}: ${verdict} as ${payload_sha256}${recounted > 0 ? `, with ${countOf(recounted, "lane")} recounted` : ""}`,
  );
}
