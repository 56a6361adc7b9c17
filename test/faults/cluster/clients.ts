// Users behind a load balancer: each request goes to any replica, and is repeated until it is answered.
import { expect } from "bun:test";
import { JobsClient } from "../../../core/jobs/jobs-client.ts";
import { eventually } from "../../support/eventually.ts";

export function createClients(replicas, random) {
  const any = () => replicas[random.below(replicas.length)];
  /** By job: the events that a client was shown while the faults went on. */
  const shown = new Map();

  async function submit(path, request, key) {
    const { status, body } = await eventually(async () => {
      const reply = await any()
        .post(path, request, key)
        .catch(() => undefined);
      return reply?.status !== 503 && reply;
    }, `an answer to ${key}`);
    expect({ status, detail: body.detail }).toEqual({ status: 202 });
    return body.job_id;
  }

  /** Reads the job's stream to its end, from the start again after each break. */
  async function follow(id) {
    shown.set(id, []);
    const once = async () => {
      const seen = [];
      for await (const event of new JobsClient({ url: any().url }).follow(id)) {
        if (event.event !== "progress") seen.push({ id: seen.length + 1, ...event });
        if (seen.length > shown.get(id).length) shown.get(id).push(seen.at(-1));
      }
      return seen.at(-1);
    };
    return eventually(
      () => once().catch((error) => expect(error.code).not.toBe("job_not_found")),
      `job ${id}`,
      600_000,
    );
  }

  return { shown, submit, follow };
}
