// The route is the address's fragment, as in `#/training/ID?compare=OTHER`. So it survives a reload on any
// host and under any path, and the page's relative addresses never move.
import { createStore } from "./store.ts";

export interface Route {
  /** The first segment names the page. */
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

function currentRoute(): Route {
  const [, path = "", query] = /^#?([^?]*)\??(.*)$/.exec(location.hash)!;
  return { path: path.split("/").filter(Boolean).map(decodeSegment), query: new URLSearchParams(query) };
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

const route = createStore(currentRoute());
addEventListener("hashchange", () => route.set(currentRoute()));

export const useRoute: () => Route = route.use;

/** The `href` of a route. */
export function hrefOf(path: readonly string[], query: Record<string, string> = {}): string {
  const search = String(new URLSearchParams(query));
  return `#/${path.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export function navigate(href: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  route.set(currentRoute());
}
