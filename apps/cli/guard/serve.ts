import { type Command, Option } from "commander";
import { integerFlag } from "../flag-parsers.ts";
import { handOverToBun } from "../hand-over.ts";
import { stopOnSignal } from "../jobs/stop-on-signal.ts";
import { withModelProgress } from "../models/model-progress.ts";
import { printNote } from "../terminal.ts";
import { addScorerFlags, createScorer, type ScorerFlags } from "./scorer-flags.ts";

interface ServeFlags extends ScorerFlags {
  port: number;
  host: string;
  dataDir: string;
  authority?: string;
  corsOrigins?: string;
  allowedHosts?: string;
  allowUnauthenticated?: boolean;
}

export function define(command: Command): void {
  command
    .description("Serve the guard, the register and training jobs over HTTP")
    .addOption(
      new Option("--port <n>", "0 takes any free port")
        .env("SVC_GUARD_PORT")
        .argParser(integerFlag(0, 65_535))
        .default(8080),
    )
    .addOption(
      new Option("--host <address>", "the address to listen on").env("SVC_GUARD_HOST").default("127.0.0.1"),
    )
    .addOption(
      new Option("--data-dir <dir>", "where the server keeps its state")
        .env("SVC_GUARD_DATA_DIR")
        .default(".tercet"),
    )
    .addOption(
      new Option("--authority <file>", "use the isolated authority that this file configures").env(
        "SVC_STUDIO_AUTHORITY",
      ),
    )
    .option("--cors-origins <list>", "origins whose pages may call the server, separated by commas")
    .option("--allowed-hosts <list>", "other names that the server answers to, separated by commas")
    .option("--allow-unauthenticated", "listen beyond this machine without keys");
  addScorerFlags(command).action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  if (await handOverToBun("serve")) return;
  const { startServer } = await import("../../../worker/server/start-server.ts");
  const { openJobSystem } = await import("../../../worker/jobs/job-system.ts");
  const { remoteScorer } = await import("../../../worker/jobs/inference/remote-scorer.ts");
  const { config } = await createScorer(flags, { cors_origins: flags.corsOrigins });
  const jobs = await openJobSystem(flags);
  const scorer = remoteScorer(config, jobs.infer, withModelProgress);
  const server = await startServer(scorer, {
    ...flags,
    jobs,
    allowedHosts: flags.allowedHosts?.split(","),
  }).catch((error) => jobs.close().then(() => Promise.reject(error)));
  printNote(`Listening on ${server.url}`);
  const stop = (): Promise<void> => Promise.all([server.stop(), jobs.drain()]).then(jobs.close);
  stopOnSignal(stop);
  try {
    await scorer.load();
  } catch (error) {
    await stop();
    throw error;
  }
  const { tier, model, runtime } = scorer.status;
  printNote(`Ready: ${tier} tier, ${model === null ? "no model" : `${model} on ${runtime}`}`);
}
