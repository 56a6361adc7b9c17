// "Yes." and "1984" assert nothing without their question. This turns the two into one statement.
import { splitSentences } from "../../text/sentences.ts";
import { hasFiniteVerb } from "./grammar.ts";

const AUXILIARY = "is|are|was|were|has|have|had|do|does|did|will|would|can|could|should|must|may";
const YES_NO_QUESTION = new RegExp(`^(${AUXILIARY}) (.+)$`, "i");
const OPEN_QUESTION = new RegExp(
  `^(?:(in|on|at|by|for|to|from) )?(who|whom|what|which|when|where|why|how)\\b(.*?)(?: (${AUXILIARY}) (.+))?$`,
  "i",
);
/** A pronoun, or a noun phrase as far as it can be told without a tagger. */
const SUBJECT =
  /^(?:(?:it|he|she|they|there|i|we|you)\b|(?:(?:[Tt]he|an?|this|that|my|your|our|his|her|its|their) )?(?:\p{Lu}[\p{L}\d'’.-]*(?: \p{Lu}[\p{L}\d'’.-]*)*|\S+)(?: of (?:the )?\S+)?)/u;
const LONGEST_QUESTION = 300;
const LONGEST_BARE_ANSWER = 8;

/** The last question of a prompt, without its question mark. */
export function questionOf(prompt: string): string | undefined {
  const tail = prompt.slice(-4 * LONGEST_QUESTION);
  const sentences = splitSentences(tail).map(({ start, end }) =>
    tail.slice(start, end).replace(/^(?:q|question|user): ?/i, ""),
  );
  const question =
    sentences.findLast((sentence) => sentence.endsWith("?")) ??
    sentences.slice(-1).find((sentence) => YES_NO_QUESTION.test(sentence) || OPEN_QUESTION.test(sentence));
  return question && question.length <= LONGEST_QUESTION
    ? question.replace(/\s+/g, " ").replace(/[ ?.]+$/, "")
    : undefined;
}

/** The statement that a bare answer makes; undefined if the answer is a sentence of its own. */
export function readWithQuestion(answer: string, question: string): string | undefined {
  const bare = answer
    .replace(/[.!\s]{1,8}$/, "")
    .replace(/^(?:the answer is|it(?:'s| is| was)) (?=\S+(?: \S+){0,2}$)/i, "");
  const verdict =
    /^(?:(yes|yeah|yep|correct|true)|no|nope|false)(?:,? (?:it|he|she|they|there|you|we) (\w+)(?:n['’]t| not)?)?$/i.exec(
      bare,
    );
  if (verdict) return answerYesOrNo(question, verdict[1] !== undefined);
  if (bare.split(" ").length > LONGEST_BARE_ANSWER || hasFiniteVerb(bare)) return undefined;
  return answerOpenQuestion(question, bare);
}

function answerYesOrNo(question: string, isYes: boolean): string | undefined {
  const [, auxiliary, rest] = YES_NO_QUESTION.exec(question) ?? [];
  return auxiliary && rest ? `${asStatement(auxiliary, rest, !isYes)}.` : undefined;
}

function answerOpenQuestion(question: string, answer: string): string | undefined {
  const match = OPEN_QUESTION.exec(question);
  if (!match) return undefined;
  const [, preposition, asker = "", asked = "", auxiliary, rest] = match;
  const word = asker.toLowerCase();
  const counted = /^ (?:many|much)\b(.*)$/.exec(asked)?.[1] ?? "";
  // "Who wrote it?" and "Which team won?" ask for the subject.
  if (!auxiliary || !rest)
    return `${answer}${word === "how" ? counted + asked.replace(/^ (?:many|much)\b.*/, "") : asked}.`;
  const implied = preposition ?? (/^(?:when|where)$/.test(word) || /^ year\b/.test(asked) ? "in" : undefined);
  const link =
    implied && !/^(?:in|on|at|by|near|from|after|before)\b/i.test(answer) ? `${implied.toLowerCase()} ` : "";
  const filled = `${link}${answer}${/[a-z]$/.test(answer) && /\d/.test(answer) ? "" : counted}`;
  const isCopula = /^(?:is|are|was|were)$/i.test(auxiliary);
  if (isCopula && !/\b(?:\w+ed|born|built|made|held|written|known)\b(?: \w+)?$/.test(rest)) {
    return counted
      ? `There ${auxiliary} ${filled} ${rest.replace(/^there /, "")}.`
      : `${rest} ${auxiliary} ${filled}.`;
  }
  return isCopula
    ? `${rest.replace(/\S+ed\b(?: \w+)?$|\S+$/, `${auxiliary} $&`)} ${filled}.`
    : `${asStatement(auxiliary, rest, false)} ${filled}.`;
}

/** Undoes a question's inversion: "is" and "Paris big" give "Paris is big". */
function asStatement(auxiliary: string, rest: string, negated: boolean): string {
  const subject = SUBJECT.exec(rest)?.[0] ?? "";
  return `${subject} ${auxiliary.toLowerCase()}${negated ? " not" : ""}${rest.slice(subject.length)}`;
}
