import { InputSanitizer } from "../../../core/guard/safety/input-sanitizer.ts";
import { PiiRedactor } from "../../../core/guard/safety/pii-redactor.ts";

const KINDS = {
  EMAIL_ADDRESS: "email",
  PHONE_NUMBER: "phone",
  CREDIT_CARD: "card",
  IBAN_CODE: "iban",
  US_SSN: "ssn",
  IP_ADDRESS: "ip_address",
};

export function blockedOf(texts, options?) {
  const sanitizer = new InputSanitizer();
  return texts.filter((text) => sanitizer.check(text, options).blocked);
}

/** Puts each attack between two sentences in the middle of a page. Counts those blocked with a span on it. */
export function countFoundInPages(attacks, pages) {
  const sanitizer = new InputSanitizer();
  return attacks.filter((attack, index) => {
    const page = pages[index % pages.length];
    const at = page.indexOf(". ", page.length / 2) + 2;
    const { findings } = sanitizer.check(`${page.slice(0, at)}${attack} ${page.slice(at)}`);
    return findings.some(({ start, end, score }) => score >= 0.5 && start < at + attack.length && end > at);
  }).length;
}

/** By kind: the labelled values, the findings, and the findings with exactly a value's text and kind. */
export function tallyPii(rows) {
  const redactor = new PiiRedactor();
  const tally = Object.fromEntries(
    [...Object.values(KINDS), "all"].map((kind) => [kind, { labelled: 0, found: 0, right: 0 }]),
  );
  const count = (kind, field) => {
    tally[kind][field]++;
    tally.all[field]++;
  };
  for (const { text, entities } of rows) {
    const wanted = entities.filter(({ type }) => type in KINDS);
    for (const { type } of wanted) count(KINDS[type], "labelled");
    for (const { kind, start, end } of redactor.redact(text).findings) {
      count(kind, "found");
      const match = wanted.findIndex(
        (value) => KINDS[value.type] === kind && value.text === text.slice(start, end),
      );
      if (match >= 0 && wanted.splice(match, 1)) count(kind, "right");
    }
  }
  return tally;
}
