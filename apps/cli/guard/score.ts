import type { Command } from "commander";
import { EXIT, print, printJson } from "../terminal.ts";
import { type AnswerFlags, addAnswerFlags } from "./answer-flags.ts";
import { showReview } from "./show-review.ts";
import { withAnswer } from "./with-answer.ts";

export function define(command: Command): void {
  addAnswerFlags(
    command.description("Check an answer against its source, and mark what is unsupported"),
  ).action((flags: AnswerFlags) =>
    withAnswer("score", flags, async (scorer, request) => {
      const result = await scorer.review(request);
      if (flags.json) printJson(result);
      else print(showReview(request.response, result));
      process.exitCode = result.approved ? EXIT.passed : EXIT.rejected;
    }),
  );
}
