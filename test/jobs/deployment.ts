// Real servers for tests: embedded, or as an authority, a launcher and an API. `await using` stops them.
import { expect } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeContract } from "../../worker/events/make-contract.ts";
import { PROC_TABLE } from "../../worker/jobs/processes/process-table.ts";
import { folderWith, nmnistFiles } from "../events/recordings.ts";
import { scratchFolder, TERCET } from "../support/cli.ts";

const ENDED = ["completed", "cancelled", "failed", "timed_out", "interrupted"];

/** A run of a few milliseconds an epoch, on no files. */
export const QUICK = { dataset: "synthetic", epochs: 2, batch_size: 200, hidden: [4], timesteps: 2 };
/** One that goes on until it is stopped. */
export const ENDLESS = { ...QUICK, epochs: 10_000 };

/** A folder of 36 recordings, and a request to train on it. */
export async function tinyDataset() {
  const files = nmnistFiles();
  const root = folderWith(files);
  const event_data = await makeContract(root, { nSteps: 4, polarity: "merge" });
  const request = {
    dataset: "nmnist",
    epochs: 2,
    batch_size: 8,
    hidden: [4],
    timesteps: 4,
    recipe: { model: "lif" },
    event_data,
  };
  return { root, files, request };
}

/** Polls until `look` gives something, and returns it. */
export async function eventually(look, what = "the condition", withinMs = 60_000) {
  for (const deadline = Date.now() + withinMs; Date.now() < deadline; await Bun.sleep(40)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Starts a command, and waits until its log matches `ready`. */
export async function startProcess(command, ready, env = {}) {
  const child = Bun.spawn(command, {
    env: { ...process.env, NO_COLOR: "1", TERCET_THREADS: "1", ...env },
    stdout: "ignore",
    stderr: "pipe",
  });
  const started = Promise.withResolvers();
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return child.exited;
  };
  const running = {
    pid: child.pid,
    log: "",
    exited: child.exited,
    stop,
    [Symbol.asyncDispose]: () => stop(),
  };
  void (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      running.log += text;
      if (ready.test(running.log)) started.resolve(running);
    }
    started.reject(new Error(`${command.join(" ")} ended:\n${running.log}`));
  })();
  return started.promise;
}

/** The routes of a server, by name. Each gives `{status, body}`. */
export function apiAt(url, headers = {}) {
  async function send(method, path, body?, key?) {
    const response = await fetch(url + path, {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: { ...headers, ...(key && { "idempotency-key": key }) },
    });
    return { status: response.status, body: await response.json() };
  }
  const post = (path, body, key?) => send("POST", `/api/training/${path}`, body, key);
  const get = (path) => send("GET", `/api/training/${path}`);
  const record = async (id) => (await get(`status/${id}`)).body;
  const until = (id, isReached) =>
    eventually(async () => {
      const job = await record(id);
      if (isReached(job)) return job;
      if (ENDED.includes(job.status) && job.reaped !== false)
        throw new Error(`The job ended: ${JSON.stringify(job.error ?? job.status)}`);
    }, `job ${id}`);
  const ended = (id) => until(id, (job) => ENDED.includes(job.status) && job.reaped !== false);
  async function start(request, path = "start", key?) {
    const { status, body } = await post(path, request, key);
    expect({ status, detail: body.detail }).toEqual({ status: 202 });
    return body.job_id;
  }
  async function events(id, extra = {}) {
    const text = await (
      await fetch(`${url}/api/training/stream/${id}`, { headers: { ...headers, ...extra } })
    ).text();
    return [...text.matchAll(/^id: (\d+)\nevent: .*\ndata: (.*)$/gm)].map(([, id, data]) => ({
      id: Number(id),
      ...JSON.parse(data),
    }));
  }
  return {
    url,
    send,
    post,
    get,
    record,
    start,
    ended,
    events,
    run: async (request, path = "start", key?) => ended(await start(request, path, key)),
    /** Waits until the job has sealed an epoch. */
    sealed: (id) => until(id, (job) => job.artifacts.length > 0),
    cancel: (job_id) => post("stop", { job_id }),
    purge: (id, query = "") => send("DELETE", `/api/training/jobs/${id}${query}`),
  };
}

export async function startEmbedded({
  dataDir = scratchFolder(),
  env = {},
  flags = ["--tier", "lite"],
  tercet = TERCET,
} = {}) {
  const server = await startProcess(
    [...tercet, "serve", "--port", "0", "--data-dir", dataDir, ...flags],
    /Ready/,
    env,
  );
  return Object.assign(server, { dataDir }, apiAt(/http:\S+/.exec(server.log)[0]));
}

export function writeJson(folder, name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return join(folder, name);
}

/** The three processes. `restart` starts one again, after it has been stopped. */
export async function startIsolated({
  authority = {},
  launcher = {},
  env = {},
  flags = ["--tier", "lite"],
}: {
  authority?;
  launcher?;
  env?;
  flags?;
} = {}) {
  const folder = scratchFolder();
  const config = {
    socket: join(folder, "authority.sock"),
    inference_socket: join(folder, "inference.sock"),
    data_dir: join(folder, "authority"),
    max_job_artifact_bytes: 16 * 2 ** 20,
    ...authority,
  };
  const authority_config = writeJson(folder, "authority.json", config);
  const launcherConfig = writeJson(folder, "launcher.json", {
    authority_config,
    spool_dir: join(folder, "spool"),
    max_artifact_bytes: 16 * 2 ** 20,
    ...launcher,
  });
  const root = launcher.event_input?.dataset_root;
  const starters = {
    authority: () => startProcess([...TERCET, "authority", "--config", authority_config], /Listening/, env),
    launcher: () => startProcess([...TERCET, "launcher", "--config", launcherConfig], /Ready/, env),
    api: () =>
      startEmbedded({
        dataDir: join(folder, "api"),
        env: { ...(root && { SVC_STUDIO_DATASET_ROOT: root }), ...env },
        flags: [...flags, "--authority", authority_config],
      }),
  };
  const deployment = {
    folder,
    config,
    api: undefined,
    authority: undefined,
    launcher: undefined,
    async restart(name) {
      deployment[name] = await starters[name]();
    },
    async [Symbol.asyncDispose]() {
      for (const name of ["api", "launcher", "authority"]) await deployment[name]?.stop();
    },
  };
  try {
    await deployment.restart("authority");
    await deployment.restart("launcher");
    await deployment.restart("api");
  } catch (error) {
    await deployment[Symbol.asyncDispose]();
    throw error;
  }
  return deployment;
}

/** The children of a process that the test started, whose command line holds `name`. */
export function childrenOf({ pid }, name) {
  const read = (path) => {
    try {
      return readFileSync(`/proc/${path}`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => read(`${pid}/task/${task}/children`).split(" "))
    .filter((child) => child && read(`${child}/cmdline`).includes(name))
    .map(Number);
}

export function groupIsGone(leader) {
  return PROC_TABLE.group(leader).every(({ isZombie }) => isZombie);
}

export function expectProblem({ status, body }, expectedStatus, code, detail = /./) {
  expect({ status, code: body.code, detail: body.detail }).toEqual({
    status: expectedStatus,
    code,
    detail: expect.stringMatching(detail),
  });
}
