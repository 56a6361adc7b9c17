import { expect } from "bun:test";

/** Starts a program that prints the address it listens on. `await using` stops it. */
export async function startListening(command, { env, cwd }: { env?; cwd? } = {}) {
  const child = Bun.spawn(command, {
    cwd,
    env: { ...process.env, NO_COLOR: "1", ...env },
    stdout: "ignore",
    stderr: "pipe",
  });
  const stop = () => {
    child.kill();
    return child.exited;
  };
  let output = "";
  for await (const chunk of child.stderr
    .pipeThrough(new TextDecoderStream())
    .values({ preventCancel: true })) {
    output += chunk;
    const url = /http:\/\/[\w.]+:\d+(?=\D)/.exec(output)?.[0];
    if (url) return { url, child, stop, [Symbol.asyncDispose]: stop };
  }
  throw new Error(`${command.join(" ")} ended without listening:\n${output}`);
}

export function postJson(url, body, headers = {}) {
  return fetch(url, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  });
}

export function expectProblem({ status, body }, expectedStatus, code, detail = /./) {
  expect({ status, code: body.code, detail: body.detail }).toEqual({
    status: expectedStatus,
    code,
    detail: expect.stringMatching(detail),
  });
}

export function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = listener;
  listener.stop();
  return port;
}
