// The Score page, as a user meets it.

export const SOURCE = "The café on Quay Street opened in 1998.\nIt serves breakfast until noon.";
export const ANSWER = "The café serves breakfast until noon. It opened in 2008.";

export const editor = (page, name) => page.getByRole("textbox", { name, exact: true });
export const claims = (page) => page.getByRole("radiogroup", { name: "Claims" }).getByRole("radio");
export const verdicts = (page) =>
  claims(page).evaluateAll((marks) => marks.map(({ dataset }) => dataset.verdict));

/** Waits for a result of this tier. */
export const resultOf = (page, tier) => page.locator(`[data-tier=${tier}]`).waitFor({ timeout: 240_000 });

export async function enter(page, source = SOURCE, answer = ANSWER) {
  await editor(page, "Source").fill(source);
  await editor(page, "Answer").fill(answer);
}

/** The chosen claim's signals, by name. */
export async function signals(page) {
  const pairs = await page
    .locator(".signals > div")
    .evaluateAll((all) =>
      all.map(({ children }) => [...children].map(({ textContent }) => textContent.trim())),
    );
  return Object.fromEntries(pairs);
}
