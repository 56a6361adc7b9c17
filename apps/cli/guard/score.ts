import type { Command } from "commander";
import { EXIT, print, printJson } from "../terminal.ts";
import { type AnswerFlags, addAnswerFlags, readAnswer } from "./answer-flags.ts";
import { createScorer } from "./scorer-flags.ts";
import { showReview } from "./show-review.ts";

export function define(command: Command): void {
  addAnswerFlags(
    command.description("Check an answer against its source, and mark what is unsupported"),
  ).action(async (flags: AnswerFlags) => {
    const scorer = await createScorer(flags, { cache_size: 0 });
    const request = await readAnswer(flags, scorer.config);
    const result = await scorer.review(request);
    if (flags.json) printJson(result);
    else print(showReview(request.response, result));
    process.exitCode = result.approved ? EXIT.passed : EXIT.rejected;
  });
}
