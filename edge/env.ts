import type { Principal } from "../core/common/principal.ts";
import type { ServiceCall } from "./service/service-call.ts";

/** What the shared middleware gives every route. */
export interface AppEnv {
  Variables: { principal: Principal; requestId: string; call: ServiceCall };
}
