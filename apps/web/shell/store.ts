import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives the components that show it. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** A hook: the value, with a new render on each change. */
  use(): Value;
}

export function createStore<Value>(initial: Value): Store<Value> {
  let current = initial;
  const listeners = new Set<(state: [Value]) => void>();
  return {
    get: () => current,
    set(value) {
      if (Object.is(value, current)) return;
      current = value;
      for (const listener of listeners) listener([value]);
    },
    use() {
      const [[seen], notify] = useState<[Value]>([current]);
      useLayoutEffect(() => {
        listeners.add(notify);
        if (!Object.is(seen, current)) notify([current]);
        return () => void listeners.delete(notify);
      }, []);
      return current;
    },
  };
}
