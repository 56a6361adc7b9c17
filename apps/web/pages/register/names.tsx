import type { VNode } from "preact";
import { shortLane } from "../../../../core/register/words.ts";

/** `supply_physical_payload` as `Supply physical payload`. */
export function inWords(identifier: string): string {
  return identifier.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

/** A lane's name without its number. */
export function laneTitle(lane: string): string {
  return inWords(lane.slice(3));
}

export function LaneTag({ lane }: { lane: string }): VNode {
  return (
    <abbr class="lane-tag" title={laneTitle(lane)}>
      {shortLane(lane)}
    </abbr>
  );
}

/** An identifier as the file has it, which may break after an underscore. */
export function Identifier({ name }: { name: string }): VNode {
  return <>{name.split(/(?<=_)/).flatMap((part, at) => [part, <wbr key={at} />])}</>;
}
