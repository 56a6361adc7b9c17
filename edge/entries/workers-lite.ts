// Cloudflare Workers without a model or its runtime: `wrangler deploy -c edge/entries/wrangler.lite.jsonc`.
import { createWorker } from "../create-worker.ts";

export default createWorker();
