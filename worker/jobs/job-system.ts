// The API's side of jobs and inference. Embedded, the authority and the launcher run in its own process;
// isolated, it only knows their sockets. Nothing above this file can tell the two apart.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { TercetError } from "../../core/common/errors.ts";
import { inputLimitFrom } from "../../core/events/input-budget.ts";
import type { Authority } from "../../core/jobs/authority/authority.ts";
import { resolveLimits } from "../../core/jobs/limits.ts";
import { type Limits, LimitsSchema } from "../../schemas/jobs/authority-config.ts";
import type { ProcessIdentity } from "../../schemas/jobs/fields.ts";
import { WorkerLimitsSchema } from "../../schemas/jobs/launcher-config.ts";
import { Desk } from "./api/desk.ts";
import { type Infer, inferenceClient } from "./inference/inference-client.ts";
import { keepInferenceAlive } from "./inference/keep-alive.ts";
import { connectAuthority } from "./isolated.ts";
import { startLauncher } from "./launcher/start-launcher.ts";
import { embeddedEnvironment, requirePath } from "./launcher/worker-environment.ts";
import { openAuthority } from "./open-authority.ts";
import { identityOf, SOLE_SERVER_PROBE } from "./processes/probe.ts";
import { numbersFromEnv, readAuthorityConfig, type Variables } from "./settings.ts";
import { LONGEST_SOCKET_PATH } from "./transport/unix-socket.ts";

const SPOOL_FOLDER = "spool";

export interface JobSystem {
  readonly authority: Authority;
  readonly limits: Limits;
  /** This generation of the API. Its jobs end with it. */
  readonly owner: ProcessIdentity;
  readonly dataset: { readonly root: string | undefined; readonly inputLimitBytes: number };
  readonly desk: Desk;
  readonly infer: Infer;
  /** Aborts at `drain`. */
  readonly closing: AbortSignal;
  /** Interrupts an embedded server's jobs and ends the event streams, so that the server can stop. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

export interface JobSystemOptions {
  readonly dataDir: string;
  /** The configuration file of an isolated authority. */
  readonly authority?: string | undefined;
  readonly env?: Variables | undefined;
}

type Backing = Pick<JobSystem, "authority" | "limits" | "infer" | "drain" | "close">;

export async function openJobSystem({
  dataDir,
  authority,
  env = process.env,
}: JobSystemOptions): Promise<JobSystem> {
  const root = env.SVC_STUDIO_DATASET_ROOT?.trim() ? resolve(env.SVC_STUDIO_DATASET_ROOT) : undefined;
  if (root) await requirePath(root, "a folder", "SVC_STUDIO_DATASET_ROOT");
  const dataset = { root, inputLimitBytes: inputLimitFrom(env) };
  const backing = await (authority
    ? isolated(authority)
    : embedded(resolve(dataDir), { ...env, SVC_STUDIO_DATASET_ROOT: root }));
  const closing = new AbortController();
  const desk = new Desk();
  const drain = (): Promise<void> => backing.drain().finally(() => closing.abort());
  return {
    ...backing,
    owner: identityOf(process.pid),
    dataset,
    desk,
    closing: closing.signal,
    drain,
    async close() {
      await drain();
      await Promise.all([desk.close(), backing.close()]);
    },
  };
}

async function isolated(configPath: string): Promise<Backing> {
  const config = await readAuthorityConfig(configPath);
  const infer = inferenceClient(() => {
    if (config.inference_socket) return config.inference_socket;
    throw new TercetError(
      "invalid_config",
      `${configPath} has no inference_socket, so no model can run. Add one, or use the lite tier.`,
    );
  });
  return { authority: connectAuthority(config), limits: config, infer, async drain() {}, async close() {} };
}

async function embedded(dataDir: string, env: Variables): Promise<Backing> {
  const limits = resolveLimits(numbersFromEnv(LimitsSchema, env));
  const workerLimits = numbersFromEnv(WorkerLimitsSchema, env);
  const spool_dir = join(dataDir, SPOOL_FOLDER);
  const { authority, close } = await openAuthority(dataDir, limits, SOLE_SERVER_PROBE);
  const options = {
    ...workerLimits,
    limits,
    spool_dir,
    max_artifact_bytes: limits.max_job_artifact_bytes,
    env: embeddedEnvironment(env),
  };
  const drain = await startLauncher(authority, options).catch((error) =>
    close().then(() => Promise.reject(error)),
  );
  let inference: ReturnType<typeof startInference> | undefined;
  const infer = inferenceClient(() => {
    inference ??= startInference(spool_dir, env);
    return inference.socket;
  });
  return { authority, limits, infer, drain, close: () => Promise.resolve(inference?.stop()).then(close) };
}

function startInference(spool: string, env: Variables): { socket: string; stop(): Promise<void> } {
  const name = "inference.sock";
  const isShortEnough = Buffer.byteLength(join(spool, name)) <= LONGEST_SOCKET_PATH;
  const folder = isShortEnough ? spool : mkdtempSync(join(tmpdir(), "tercet-"));
  const socket = join(folder, name);
  const stop = keepInferenceAlive({ socket, users: [], env });
  return {
    socket,
    stop: () => stop().then(() => rmSync(isShortEnough ? socket : folder, { recursive: true, force: true })),
  };
}
