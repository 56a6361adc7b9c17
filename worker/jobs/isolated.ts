// The authority and the launcher as processes of their own, which may belong to different users.
import type { Authority } from "../../core/jobs/authority/authority.ts";
import { remoteAuthority } from "../../core/jobs/protocol/remote-authority.ts";
import { serveAuthority } from "../../core/jobs/protocol/serve-authority.ts";
import type { AuthorityConfig, Limits } from "../../schemas/jobs/authority-config.ts";
import type { LauncherConfig } from "../../schemas/jobs/launcher-config.ts";
import { keepInferenceAlive } from "./inference/keep-alive.ts";
import { startLauncher } from "./launcher/start-launcher.ts";
import { declaredEnvironment } from "./launcher/worker-environment.ts";
import { openAuthority } from "./open-authority.ts";
import { LOCAL_PROBE } from "./processes/probe.ts";
import { readAuthorityConfig } from "./settings.ts";
import { SYSTEM } from "./system-environment.ts";
import { openPeerCheck, refusePeer } from "./transport/peer-user.ts";
import { dialUnix, listenUnix } from "./transport/unix-socket.ts";

/** Longer than any wait for news, or the syncing of the largest artifact. */
const IDLE_MS = 120_000;

type Deployment = AuthorityConfig & Limits;

export function connectAuthority(config: Deployment): Authority {
  return remoteAuthority(dialUnix(config.socket, IDLE_MS), { limits: config, environment: SYSTEM });
}

/** Serves until the returned function is called. */
export async function startIsolatedAuthority(config: Deployment): Promise<() => Promise<void>> {
  const peerOf = openPeerCheck();
  const self = process.getuid!();
  const users = { api: config.api_uids ?? [self], launcher: config.launcher_uids ?? [self] };
  const isShared = [...users.api, ...users.launcher].some((user) => user !== self);
  const { authority, close } = await openAuthority(config.data_dir, config, LOCAL_PROBE);
  try {
    const stopListening = await listenUnix(
      config.socket,
      { isShared, idleMs: IDLE_MS },
      (connection, socket) => {
        const peer = peerOf(socket);
        const roles = (["api", "launcher"] as const).filter((role) =>
          users[role].some((user) => user === peer),
        );
        if (roles.length === 0) return refusePeer(connection, peer);
        return serveAuthority(authority, connection, roles, { limits: config, environment: SYSTEM });
      },
    );
    return () => stopListening().then(close);
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs jobs, and the inference process, until the returned function is called. */
export async function startIsolatedLauncher(config: LauncherConfig): Promise<() => Promise<void>> {
  const deployment = await readAuthorityConfig(config.authority_config);
  const env = await declaredEnvironment(config);
  const stopLauncher = await startLauncher(connectAuthority(deployment), {
    ...config,
    limits: deployment,
    env,
  });
  const { inference_socket: socket, api_uids: users = [process.getuid!()] } = deployment;
  const stopInference = socket ? keepInferenceAlive({ socket, users, env: config.environment }) : undefined;
  return async () => void (await Promise.all([stopLauncher(), stopInference?.()]));
}
