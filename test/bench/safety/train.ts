// A linear support-vector machine for labels that belong to texts while scores belong to passages.
// Every passage of a harmless text is harmless; of an injection, only the strongest need be one.
import { marginOf } from "../../../core/guard/safety/injection/classifier.ts";
import { SLOTS, slotValue } from "../../../core/guard/safety/injection/features.ts";

const ROUNDS = 3;
const EPOCHS = 15;
/** Harmless passages with a lower margin than this cannot move the solution, and are left out. */
const HARD = -1.1;

export function strongest(head, passages) {
  return passages
    .map((passage) => ({ passage, margin: marginOf(head, passage) }))
    .reduce((a, b) => (b.margin > a.margin ? b : a));
}

/** Fits a head to `{passages, attack, cost}` texts. */
export function trainHead(texts) {
  let head = null;
  for (let round = 0; round < ROUNDS; round++) {
    const samples = texts.flatMap(({ passages, attack, cost }) => {
      const chosen = attack ? attackPassages(head, passages) : harmlessPassages(head, passages);
      return chosen.map((passage) => ({
        passage,
        sign: attack ? 1 : -1,
        cost: attack ? cost / chosen.length : cost,
        dual: 0,
      }));
    });
    head = solve(samples);
  }
  return head;
}

/** At first the longest passage, which is the likeliest to hold the attack; later the strongest too. */
function attackPassages(head, passages) {
  const longest = passages.reduce((a, b) => (b.slots.length > a.slots.length ? b : a));
  return head ? [longest, strongest(head, passages).passage] : [longest];
}

function harmlessPassages(head, passages) {
  if (passages.length <= 12) return passages;
  return passages.filter((passage, index) => index % 23 === 0 || (head && marginOf(head, passage) > HARD));
}

/** Dual coordinate descent on the squared hinge loss (Hsieh et al., 2008). */
function solve(samples) {
  const head = { bias: 0, step: 1, weights: new Float32Array(SLOTS) };
  // A fixed stride through the samples mixes the classes and keeps the fit repeatable.
  const order = samples
    .map((sample, index) => ({ sample, key: Math.imul(index, 0x9e3779b1) }))
    .sort((a, b) => a.key - b.key);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { sample } of order) {
      const { passage, sign, cost, dual } = sample;
      const gradient = sign * marginOf(head, passage) - 1 + dual / (2 * cost);
      // 2 bounds the squared length of a passage together with the bias.
      sample.dual = Math.max(0, dual - gradient / (2 + 1 / (2 * cost)));
      const change = sign * (sample.dual - dual);
      if (change === 0) continue;
      head.bias += change;
      for (const slot of passage.slots) head.weights[slot] += change * passage.scale * slotValue(slot);
    }
  }
  return head;
}
