import { expect, test } from "bun:test";
import { isForeign } from "./language.ts";

test.each([
  "Der Turm wurde 1889 gebaut und ist 330 Meter hoch.",
  "La tour mesure 330 mètres et se trouve à Paris.",
  "La torre mide 330 metros y está en París.",
  "Der Turm steht in Berlin.",
  "A torre foi construída em 1889.",
  "Wieża została zbudowana w 1889 roku.",
  "Башня была построена в 1889 году.",
  "这座塔建于1889年。",
  "تم بناء البرج في عام 1889",
])("is foreign: %s", (text) => {
  expect(isForeign(text)).toBe(true);
});

test.each([
  "The tower is 330 m tall.",
  "Paris",
  "De Niro stars in Heat.",
  "Charles de Gaulle visited Los Angeles and La Paz.",
  "The café serves crème brûlée and pâté.",
  "Tokyo (東京) is the capital of Japan.",
  "Ludwig van Beethoven, Rio de Janeiro",
  "α = 0.05",
])("is English: %s", (text) => {
  expect(isForeign(text)).toBe(false);
});
