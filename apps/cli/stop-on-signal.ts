/** One Ctrl-C arrives twice: from the terminal, and from the Node process that handed over to Bun. */
const ECHO_MS = 1000;

/** Stops a service at SIGINT or SIGTERM, and exits. A later signal does not wait for it. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let askedAt: number | undefined;
  const handle = (): void => {
    if (askedAt === undefined) void stop().then(() => process.exit());
    askedAt ??= performance.now();
    if (performance.now() - askedAt > ECHO_MS) process.exit(1);
  };
  process.on("SIGINT", handle).on("SIGTERM", handle);
}
