import { loadDawn } from "../../worker/webgpu/dawn.ts";
import { probeAdapter } from "../../worker/webgpu/probe.ts";
import { needsInstalled } from "../support/needs.ts";

const probe = await probeAdapter();

/** This machine's adapter, real or software, and Dawn. Both are undefined where suites should skip. */
export const adapter = needsInstalled("A WebGPU adapter", probe.adapter);
export const dawn = adapter && (await loadDawn());
