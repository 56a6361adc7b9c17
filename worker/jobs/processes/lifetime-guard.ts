import { spawn } from "node:child_process";

/** Each line sets a fuse of that many seconds, in place of the last. Its `sleep` is ended with it. */
const GUARD = `trap '' HUP INT TERM
while read seconds; do
  old=$fuse
  (trap 'kill -s KILL $!; wait; exit' USR1; sleep "$seconds" & wait $!; kill -s KILL 0) & fuse=$!
  [ -z "$old" ] || kill -s USR1 "$old"
done
kill -s KILL 0`;

/**
 * Kills this process's group when its standard input closes, or when the seconds that it last gave have
 * passed. The watching is done by a process of its own, so that it works however busy, stuck or dead this
 * one or its parent is.
 */
export function armLifetimeGuard(): void {
  spawn("/bin/sh", ["-c", GUARD, "tercet-lifetime-guard"], {
    env: {},
    stdio: ["inherit", "ignore", "ignore"],
  }).unref();
}
