// Bun: `bun edge/entries/bun.ts`. PORT and `SVC_GUARD_<FIELD>` variables set it up.
import { localServer } from "./local.ts";

console.error(`Listening on ${Bun.serve(localServer(Bun.env)).url}`);
