import { createStore } from "../shell/store.ts";

const STORED_AS = "tercet.api-key";

/** The key, empty if there is none, and what the server said if it has refused that. */
export const apiKey = createStore<{ key: string; refusal?: string }>({
  key: withStorage((storage) => storage.getItem(STORED_AS)) ?? "",
});

/** The key lasts through a reload, and goes with the tab. */
export function setApiKey(key: string): void {
  withStorage((storage) => (key ? storage.setItem(STORED_AS, key) : storage.removeItem(STORED_AS)));
  apiKey.set({ key });
}

/** A browser that blocks storage throws at the first touch. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
