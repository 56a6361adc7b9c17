import { expect, test } from "bun:test";
import { createObserver } from "./observe.ts";

async function observe(source, response, nli?) {
  const [{ claims }] = await createObserver(nli)([{ sources: [source].flat(), response }]);
  return claims[0];
}

/** Records what a model would be asked; its answers play no part in these tests. */
function recorder(maxPairTokens = 500) {
  const asked = [];
  const infer = async (pairs) => {
    asked.push(...pairs);
    return pairs.map(() => ({ entailment: 0, neutral: 1, contradiction: 0, tokens: 1 }));
  };
  return { asked, info: { maxPairTokens }, countTokens: (text) => text.split(" ").length, infer };
}

const filler = (count) =>
  Array.from({ length: count }, (_, at) => `Paragraph ${at} is about weather.`).join(" ");

test("a timetable must hold for every day that is named", async () => {
  const source = JSON.stringify({
    hours: { Monday: "7:00-22:00", Tuesday: "7:00-22:00", Wednesday: "9:00-18:00" },
  });
  const broken = async (days) =>
    (await observe(source, `It is open from 7 am to 10 pm, ${days}.`)).signals.numbers.schedule_broken;
  expect([await broken("Monday to Tuesday"), await broken("Monday to Wednesday")]).toEqual([0, 1]);
});

test("a null field supports neither answer", async () => {
  for (const response of ["Alba has a pool.", "Alba has no pool."]) {
    expect((await observe('{"name": "Alba", "pool": null}', response)).signals.negation.field_unknown).toBe(
      1,
    );
  }
});

test("the match names its source", async () => {
  const { match } = await observe(
    ["Cats sleep a lot.", "Dogs bark. The ferry leaves at noon."],
    "The ferry leaves at noon.",
  );
  expect(match).toEqual({ text: "The ferry leaves at noon.", index: 2, source: 1 });
});

test("a claim draws on sentences far apart", async () => {
  const nli = recorder();
  await observe(
    `Lin designed the Blue Hall. ${filler(400)} The Blue Hall seats 900 people.`,
    "The Blue Hall, designed by Lin, seats 900 people.",
    nli,
  );
  expect(nli.asked[0].premise).toBe("Lin designed the Blue Hall. The Blue Hall seats 900 people.");
});

test("a whole quoted sentence needs no model, and a part of one does", async () => {
  const nli = recorder();
  await observe("It rained. It is false that the dam broke.", "It is false that the dam broke.", nli);
  expect(nli.asked).toBeEmpty();
  await observe("It rained. It is false that the dam broke.", "The dam broke.", nli);
  expect(nli.asked).not.toBeEmpty();
});

test("the model reads an amount in the source's words, but never a bound", async () => {
  const nli = recorder();
  await observe(
    "Sales were $1,200,000 from 1,130 shops.",
    "Sales reached $1.2 million from over 1,000 shops.",
    nli,
  );
  expect(nli.asked[0].hypothesis).toBe("Sales reached $1,200,000 from over 1,000 shops.");
});

test("the window shrinks to fit a small model, and the claim does not", async () => {
  const nli = recorder(40);
  const claim = "The ferry to the island leaves the harbour at noon.";
  await observe(`${filler(20)} The ferry departs at noon. ${filler(20)}`, claim, nli);
  expect(nli.asked.length).toBe(2);
  for (const { premise, hypothesis } of nli.asked) {
    expect(hypothesis).toBe(claim);
    expect(premise).toContain("The ferry departs at noon.");
    expect(nli.countTokens(`${premise} ${hypothesis}`)).toBeLessThanOrEqual(40);
  }
});

test("an answer of too many claims is refused before any is checked", async () => {
  await expect(observe("It rained.", "It rained. ".repeat(10_001))).rejects.toThrow(/over 10,000 claims/);
});
