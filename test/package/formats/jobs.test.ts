import { describe, expect, test } from "bun:test";
import { readAuthorityConfig, readLauncherConfig, readLinkOrConfig } from "../../../worker/jobs/settings.ts";
import { apiAt, startEmbedded } from "../../jobs/deployment.ts";
import { copyOf, fixture, restored, stored } from "./fixtures.ts";

const { live_key, revoked_key, request, job_ids, jobs } = stored("jobs/expected.json");
const env = { SVC_STUDIO_DATASET_ROOT: fixture("spikes/recordings") };

describe("an earlier release's jobs", () => {
  test.each([
    ["data directory", () => copyOf("jobs/data")],
    ["backup", () => restored("jobs/backup")],
  ])("a %s keeps its keys, records, artifacts and replay records", async (_, open) => {
    await using server = await startEmbedded({ dataDir: await open(), env });
    const api = apiAt(server.url, { "x-api-key": live_key });
    expect((await apiAt(server.url, { "x-api-key": revoked_key }).get("jobs")).status).toBe(401);
    expect((await api.send("GET", "/api/jobs?view=summary")).body.jobs).toMatchObject(jobs);
    expect((await api.get(`checkpoint/${job_ids.kept}`)).body).toMatchObject(stored("jobs/checkpoint.json"));

    const same = { ...request, event_data: stored("spikes/run/contract.json") };
    for (const [key, id] of Object.entries(job_ids)) expect(await api.start(same, "start", key)).toBe(id);
    expect((await api.get(`status/${job_ids.purged}`)).status).toBe(404);
    expect((await api.run({ job_id: job_ids.kept, epochs: 3 }, "resume")).status).toBe("completed");
  });

  test("an exported checkpoint is imported and resumed", async () => {
    await using server = await startEmbedded({ env });
    const { body } = await server.post("checkpoint/import", stored("jobs/checkpoint.json"));
    expect((await server.run({ job_id: body.job_id, epochs: 3 }, "resume")).status).toBe("completed");
  });

  test("a cluster's link is read", async () => {
    const { url, key } = stored("jobs/link/link.json");
    expect(await readLinkOrConfig(fixture("jobs/link/link.json"))).toMatchObject({ url, key });
  });

  test("the isolated deployment's two files are read", async () => {
    expect(await readAuthorityConfig(fixture("jobs/authority.json"))).toMatchObject(
      stored("jobs/authority.json"),
    );
    expect(await readLauncherConfig(fixture("jobs/launcher.json"))).toMatchObject(
      stored("jobs/launcher.json"),
    );
  });
});
