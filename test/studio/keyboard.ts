import { expect } from "bun:test";

/** Presses Tab around the page. Every control must take the focus, and show that it has it. */
export async function expectKeyboardReach(page) {
  const tour = await page.evaluateHandle(watchFocus);
  const presses = await tour.evaluate(({ controls }) => controls.length);
  expect(presses).toBeGreaterThan(5);
  // Some more, for what scrolls and for the step out of the page.
  for (let press = 0; press < presses + 10; press++) await page.keyboard.press("Tab");
  const missed = await tour.evaluate(({ controls, ringed }) =>
    controls.filter((control) => !ringed.has(control)).map(({ outerHTML }) => outerHTML.slice(0, 120)),
  );
  expect(missed).toEqual([]);
}

function watchFocus() {
  // Tab stops at the chosen one of a radio group, whose others are an arrow key away.
  const skipped = ":disabled, [type=radio]:not(:checked), [aria-checked=false]";
  const all = document.querySelectorAll("a[href], button, input, select, textarea, summary, [role=radio]");
  const controls = [...all].filter((control) => control.checkVisibility() && !control.matches(skipped));
  const ringed = new Set();
  addEventListener("focusin", ({ target }) => {
    // A file input is hidden in its label, and an editor fills its panel.
    const frames = target.type === "file" ? [target.closest("label")] : [target, target.closest(".panel")];
    if (frames.some((frame) => frame && getComputedStyle(frame).outlineStyle !== "none")) ringed.add(target);
  });
  return { controls, ringed };
}
