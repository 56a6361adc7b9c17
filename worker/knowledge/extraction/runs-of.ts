/** Divides a list into runs, each of which goes on for as long as `continues` says. */
export function runsOf<Item>(
  items: readonly Item[],
  continues: (run: readonly Item[], item: Item) => boolean,
): Item[][] {
  const runs: Item[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && continues(run, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
