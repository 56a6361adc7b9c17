import { spawn } from "node:child_process";

/**
 * Kills this process's group when its standard input closes. The watching is done by a process of its
 * own, so that it works however busy, stuck or dead this one is.
 */
export function armLifetimeGuard(): void {
  spawn("/bin/sh", ["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0", "tercet-lifetime-guard"], {
    env: {},
    stdio: ["inherit", "ignore", "ignore"],
  }).unref();
}
