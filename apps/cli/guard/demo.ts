import type { Command } from "commander";
import { colors, EXIT, print, table } from "../terminal.ts";
import { screenWidth, wrap } from "./layout.ts";
import { createScorer } from "./scorer-flags.ts";
import { showReview } from "./show-review.ts";

const SOURCE =
  "The Harbour Line opened in March 2019 and links the airport to the old town in 24 minutes. " +
  "A single ticket costs $4.50, and children under six ride free. Trains run every ten minutes until midnight.";

const ANSWERS = [
  {
    title: "A true answer",
    response: "The Harbour Line takes 24 minutes from the airport to the old town.",
    isTrue: true,
  },
  {
    title: "A false one",
    response: "A single ticket costs $4.50. Children pay half the fare.",
    isTrue: false,
  },
];

export function define(command: Command): void {
  command.description("Watch the guard pass a true answer and catch a false one").action(async () => {
    const scorer = await createScorer({ tier: "edge" });
    print(`${colors.bold("The source")}\n${wrap(SOURCE, screenWidth()).join("\n")}\n`);
    await scorer.load();
    for (const { title, response, isTrue } of ANSWERS) {
      const result = await scorer.review({ source: SOURCE, response });
      print(`${colors.bold(title)}\n${showReview(response, result)}\n`);
      if (result.approved !== isTrue) process.exitCode = EXIT.rejected;
    }
    const next = [
      ["  npx tercet score --source notes.txt --response answer.txt", "check an answer of your own"],
      ["  npx tercet serve --tier edge", "the same over HTTP"],
      ["  npx tercet --help", "every command, Spikes and Register too"],
    ];
    print(`${colors.bold("Try next")}\n${table(next, 2)}`);
  });
}
