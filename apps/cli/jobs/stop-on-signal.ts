/** Stops a service at SIGINT or SIGTERM, and exits. A second signal does not wait. */
export function stopOnSignal(stop: () => Promise<void>): void {
  let isStopping = false;
  const handle = (): void => {
    if (isStopping) process.exit(1);
    isStopping = true;
    void stop().then(() => process.exit());
  };
  process.on("SIGINT", handle).on("SIGTERM", handle);
}
