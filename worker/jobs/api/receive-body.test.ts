import { expect, test } from "bun:test";
import { Desk } from "./desk.ts";
import { receiveBody } from "./receive-body.ts";

const MIB = 2 ** 20;

/** Starts an upload that promises 128 MiB, and that the test feeds. */
function upload(desk, silenceMs?) {
  const { readable, writable } = new TransformStream();
  const headers = { "content-length": String(128 * MIB) };
  const request = new Request("http://localhost/", { method: "POST", headers, body: readable });
  const received = desk.take(0, (hold) => receiveBody(request, 128 * MIB, hold, silenceMs));
  return { writer: writable.getWriter(), outcome: received.catch((error) => error.code) };
}

test("uploads that promise much and send little keep nobody out", async () => {
  const desk = new Desk();
  const uploads = Array.from({ length: 8 }, () => upload(desk));
  for (const { writer } of uploads) await writer.write(Uint8Array.of(7));
  expect(await desk.take(256 * MIB, async () => "taken")).toBe("taken");
  for (const { writer, outcome } of uploads) {
    await writer.close();
    expect(await outcome).toEqual(Uint8Array.of(7));
  }
});

test("one that outgrows the desk is refused, and gives back what it held", async () => {
  const desk = new Desk();
  await desk.take(510 * MIB, async () => {
    const { writer, outcome } = upload(desk);
    for (const bytes of [2 * MIB, 1]) writer.write(new Uint8Array(bytes)).catch(() => {});
    expect(await outcome).toBe("server_busy");
    expect(await desk.take(2 * MIB, async () => "taken")).toBe("taken");
  });
});

test("one that stalls is dropped", async () => {
  expect(await upload(new Desk(), 10).outcome).toBe("body_stalled");
});
