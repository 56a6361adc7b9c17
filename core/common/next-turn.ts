/** Lets timers and I/O run. Awaiting a store that answers at once, as SQLite does, would not. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
