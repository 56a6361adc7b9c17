/** Polls until `look` gives something, and returns it. */
export async function eventually(look, what = "the condition", withinMs = 60_000) {
  for (const deadline = Date.now() + withinMs; Date.now() < deadline; await Bun.sleep(40)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
