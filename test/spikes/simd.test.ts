import { describe } from "bun:test";
import { simdBackend } from "../../core/spiking/simd/backend.ts";
import { gradientSuite } from "./gradient-suite.ts";

describe("the simd backend", () => gradientSuite(simdBackend));
