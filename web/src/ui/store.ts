import { useSyncExternalStore } from "react";

/** A value that outlives the components that show it. */
export function createStore<Value>(initial: Value) {
  let value = initial;
  const listeners = new Set<() => void>();
  const get = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    get,
    subscribe,
    set(next: Value) {
      value = next;
      listeners.forEach((listener) => listener());
    },
    use: function useValue() {
      return useSyncExternalStore(subscribe, get);
    },
  };
}

export function mediaStore(query: string) {
  const media = matchMedia(query);
  const store = createStore(media.matches);
  media.addEventListener("change", () => store.set(media.matches));
  return store;
}

/** One of a few choices, kept in this browser. */
export function savedStore<Choice extends string>(key: string, choices: readonly Choice[], initial: Choice) {
  const name = `tieout.${key}`;
  const store = createStore(initial);
  try {
    store.set(choices.find((choice) => choice === localStorage.getItem(name)) ?? initial);
    store.subscribe(() => localStorage.setItem(name, store.get()));
  } catch {
    // The browser blocks storage, so the choice lasts until the page is closed.
  }
  return store;
}
