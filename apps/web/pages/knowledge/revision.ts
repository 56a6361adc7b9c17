import { createStore } from "../../shell/store.ts";

/** Each rise loads the list and the search again, and those requests count towards a tenant's rate. */
const SHORTEST_GAP_MS = 1500;

const revision = createStore(0);
let isResting = false;
let isOwed = false;

/** A number that rises when this page has changed the knowledge base. */
export const useRevision: () => number = revision.use;

/** The first change shows at once, and those close behind it together. */
export function noteChange(): void {
  isOwed = isResting;
  if (isResting) return;
  revision.set(revision.get() + 1);
  isResting = true;
  setTimeout(() => {
    isResting = false;
    if (isOwed) noteChange();
  }, SHORTEST_GAP_MS);
}
