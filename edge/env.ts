import type { Principal } from "../core/common/principal.ts";

/** What the shared middleware gives every route. */
export interface AppEnv {
  Variables: { principal: Principal; requestId: string };
}
