// Cloudflare Workers: `wrangler deploy`, which first prepares the model's assets.
import { createWorker } from "../create-worker.ts";
import { type AssetsBinding, workersModel } from "../model/workers-model.ts";

export default createWorker((env: { ASSETS: AssetsBinding }) => ({ nli: workersModel(env.ASSETS) }));
