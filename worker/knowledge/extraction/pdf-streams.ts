// PDF.js forgives much: it reads on past a cut or a corrupt stream and leaves that text out, and it
// inflates without a limit. So the file's raw structure is looked over first.
import { decodeAscii85 } from "./ascii85.ts";
import { budgetedInflate } from "./expansion.ts";
import { damaged } from "./refusals.ts";

const STREAM = />>\s*stream(?:\r\n?|\n)/g;
const PICTURE = /\/Subtype\s*\/Image\b/;
const LONGEST_DICTIONARY = 4096;

/** Refuses a file that is cut short, corrupt or over-expanding, and says whether it holds pictures. */
export function vetPdf(bytes: Buffer, name: string): { hasPictures: boolean } {
  const raw = bytes.toString("latin1");
  const lastObject = raw.lastIndexOf("endobj");
  if (!/%%EOF|startxref|trailer/.test(raw.slice(lastObject + 1))) throw damaged(name, "it is cut short");
  const isEncrypted = /\/Encrypt\s*(?:\d|<<)/.test(raw);
  const inflate = budgetedInflate(bytes.length, name);
  let end = 0;
  for (const { index, 0: opening } of isEncrypted ? [] : raw.matchAll(STREAM)) {
    if (index < end) continue;
    const before = raw.slice(Math.max(end, index - LONGEST_DICTIONARY), index);
    const dictionary = before.slice(before.lastIndexOf(" obj") + 1);
    const start = index + opening.length;
    end = raw.indexOf("endstream", start);
    if (end < 0) throw damaged(name, "it is cut short");
    // Pictures are never decoded, and a large blank one rightly packs very small.
    if (PICTURE.test(dictionary)) continue;
    const lineEnd = /\r?\n?$/.exec(raw.slice(Math.max(start, end - 2), end))![0];
    let data: Buffer | undefined = bytes.subarray(start, end - lineEnd.length);
    for (const filter of filtersOf(dictionary)) {
      if (filter === "ASCII85Decode") data = decodeAscii85(data);
      else if (filter === "FlateDecode") data = inflate(data, "zlib");
      else break;
      if (!data) throw damaged(name, "one of its compressed streams is corrupt");
    }
  }
  return { hasPictures: PICTURE.test(raw) };
}

function filtersOf(dictionary: string): string[] {
  return /\/Filter\s*(\[[^\]]*\]|\/\w+)/.exec(dictionary)?.[1]?.match(/\w+/g) ?? [];
}
