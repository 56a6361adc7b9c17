import { type MemberNode, parse, type StringNode, type ValueNode } from "@humanwhocodes/momoa";
import type { Place } from "../../../schemas/register/validation.ts";
import { groupBy } from "../group-by.ts";
import { positionsIn } from "./lines.ts";
import { type Path, pointerOf } from "./path.ts";

type Span = readonly [start: number, end: number];

interface Entry {
  readonly key?: Span;
  readonly value: Span;
  readonly scalar: boolean;
}

export interface RepeatedKey {
  readonly path: Path;
  readonly first: Place;
}

/** Where each value of a JSON text stands. Of a repeated key the last counts, as in `JSON.parse`. */
export interface SourceMap {
  /** The offsets of a value, if the text holds it. */
  spanOf(path: Path): Span | undefined;
  /** The text to mark for a path: a scalar, the key of anything larger, or the parent of what is absent. */
  placeOf(path: Path, markKey?: boolean): Place;
  readonly repeatedKeys: readonly RepeatedKey[];
}

export function mapSource(text: string): SourceMap {
  const positionOf = positionsIn(text);
  const entries = new Map<string, Entry>();
  const repeatedKeys: RepeatedKey[] = [];

  function place(pointer: string, [start, end]: Span): Place {
    const { line, column } = positionOf(start);
    return { pointer, line, column, end_column: column + end - start };
  }

  function visit(node: ValueNode, path: Path, key?: Span): void {
    entries.set(pointerOf(path), {
      key,
      value: span(node),
      scalar: node.type !== "Object" && node.type !== "Array",
    });
    if (node.type === "Array") {
      for (const [index, element] of node.elements.entries()) visit(element.value, [...path, index]);
    } else if (node.type === "Object") {
      for (const [name, members] of groupBy(node.members, (member) => (member.name as StringNode).value)) {
        const [first, last, memberPath] = [members[0]!, members.at(-1)!, [...path, name]];
        if (first !== last)
          repeatedKeys.push({ path: memberPath, first: place(pointerOf(memberPath), span(first.name)) });
        visit(last.value, memberPath, span(last.name));
      }
    }
  }

  visit(parse(text).body, []);
  return {
    repeatedKeys,
    spanOf: (path) => entries.get(pointerOf(path))?.value,
    placeOf(path, markKey = false) {
      let known = path;
      while (!entries.has(pointerOf(known))) known = known.slice(0, -1);
      const { key, value, scalar } = entries.get(pointerOf(known))!;
      return place(pointerOf(path), scalar && !(markKey && key) ? value : (key ?? [value[0], value[0] + 1]));
    },
  };
}

function span(node: ValueNode | MemberNode["name"]): Span {
  return [node.loc.start.offset, node.loc.end.offset];
}
