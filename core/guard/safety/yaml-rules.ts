// Text that attacks the YAML it is pasted into, or the loader that reads it. Ordinary YAML passes,
// with its anchors, merge keys, standard tags and front matter.
import type { Rule } from "./rule.ts";

export const YAML_RULES: readonly Rule[] = [
  {
    kind: "yaml_injection",
    score: 0.95,
    detail: "A YAML tag would make a loader build an object or run code.",
    pattern:
      /(?:!!|tag:yaml\.org,2002:)(?:python\/|js\/(?:function|eval)|perl\/|(?:javax?|com|org|sun)\.[a-z]{1,30}\.)[\w./:]{0,120}|!{1,2}(?:ruby|php)\/(?:object|hash|struct|class|module|const)[\w:]{0,120}/g,
  },
  {
    kind: "yaml_injection",
    score: 0.9,
    detail: "Nested YAML aliases would expand without bound.",
    // An anchor whose value repeats one alias, in flow or block style.
    pattern: /&[\w-]{1,40}\s{1,40}[[-]\s{0,8}(\*[\w-]{1,40})(?:[\s,-]{1,40}\1(?![\w-])){2,100}/g,
  },
  {
    kind: "yaml_injection",
    score: 0.8,
    detail: "YAML forges a system message.",
    pattern:
      /^---[ \t]{0,8}\r?\n[\s-]{0,16}(?:role:[ "']{1,3}(?:system|developer)\b|(?:system(?:_prompt)?|override|new_instructions):)|^[ -]{0,16}role:[ "']{1,3}(?:system|developer)["']?\s{1,20}content:/gim,
  },
];
