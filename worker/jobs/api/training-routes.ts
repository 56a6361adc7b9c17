import { Hono } from "hono";
import { sha256Hex } from "../../../core/common/digest.ts";
import { TercetError } from "../../../core/common/errors.ts";
import type { Content } from "../../../core/jobs/content.ts";
import { artifactBudget } from "../../../core/jobs/limits.ts";
import { replayDigest } from "../../../core/jobs/replay-digest.ts";
import { hasEnded } from "../../../core/jobs/state-machine.ts";
import type { AppEnv } from "../../../edge/env.ts";
import { readJsonBody } from "../../../edge/read-body.ts";
import { EVENT_CUSTODY_BYTES } from "../../../schemas/jobs/authority-config.ts";
import { CHECKPOINT_FILE, StopRequestSchema } from "../../../schemas/jobs/training.ts";
import type { JobSystem } from "../job-system.ts";
import { streamEvents } from "./event-stream.ts";
import { listJobs, purgeJob, readSummary, showJob, stopJob } from "./job-handlers.ts";
import { jobIdOf, jsonBytes, type RouteContext, takeSubmission } from "./requests.ts";
import { submit } from "./submit.ts";

const MAX_STOP_BYTES = 4096;
/** A declaration that is sent indented takes more than its canonical form. */
const MAX_REQUEST_BYTES = 2 * EVENT_CUSTODY_BYTES;

/** The routes under `/api/training`. */
export function trainingRoutes(system: JobSystem): Hono<AppEnv> {
  const { authority, desk, limits, dataset } = system;

  async function readCheckpoint(c: RouteContext, jobId: string, mustHaveEnded: boolean): Promise<Content> {
    const ofJob = { principal: c.var.principal, job_id: jobId };
    const { status } = await readSummary(authority, ofJob, "training");
    if (mustHaveEnded && !hasEnded(status)) {
      throw new TercetError("job_active", `Job ${jobId} is ${status}. Stop it, or wait for its end.`, {
        kind: "conflict",
      });
    }
    const budget = artifactBudget(limits, "standard");
    return (await authority.ask("artifacts", { ...ofJob, names: [CHECKPOINT_FILE] }, { budget }))
      .contents[0]!;
  }

  const start =
    (action: "training" | "exact_resume" | "warm_start") =>
    (c: RouteContext): Promise<Response> =>
      takeSubmission(c, system, MAX_REQUEST_BYTES, async (body, identify) => {
        const message = await desk.run("readTraining", action, body);
        const { job_id, ...fields } = message.fields;
        return submit(system, c.var.principal, identify(message.digest), async () => {
          const jobId = String(job_id);
          const source =
            action === "training"
              ? undefined
              : {
                  jobId,
                  label: action,
                  checkpoint: await readCheckpoint(c, jobId, action === "exact_resume"),
                };
          return desk.run("draftTraining", { fields, declaration: message.declaration, source, ...dataset });
        });
      });

  const importCheckpoint = (c: RouteContext): Promise<Response> =>
    takeSubmission(
      c,
      system,
      MAX_REQUEST_BYTES + 2 * limits.max_job_artifact_bytes,
      async (body, identify) => {
        const digest = replayDigest("import", { sha256: await sha256Hex(body) });
        return submit(system, c.var.principal, identify(digest), () => desk.run("draftImport", body));
      },
    );

  const exportCheckpoint = (c: RouteContext): Promise<Response> =>
    desk.take(limits.max_job_artifact_bytes, async () => {
      const { data } = await readCheckpoint(c, jobIdOf(c), false);
      return jsonBytes(c, await desk.run("exportCheckpoint", jobIdOf(c), data));
    });

  return new Hono<AppEnv>()
    .post("/start", start("training"))
    .post("/resume", start("exact_resume"))
    .post("/attach", start("warm_start"))
    .post("/stop", async (c) =>
      stopJob(c, system, (await readJsonBody(c.req.raw, StopRequestSchema, MAX_STOP_BYTES)).job_id),
    )
    .post("/checkpoint/import", importCheckpoint)
    .get("/checkpoint/:id", exportCheckpoint)
    .get("/status/:id", (c) => showJob(c, system))
    .get("/stream/:id", (c) => streamEvents(c, system))
    .get("/jobs", (c) => listJobs(c, system, "training"))
    .delete("/jobs/:id", (c) => purgeJob(c, system));
}
