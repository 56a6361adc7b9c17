import "./facts.css";
import type { ComponentChildren, VNode } from "preact";

export type Fact = readonly [name: string, value: ComponentChildren];

interface FactsProps {
  facts: readonly Fact[];
  /** `columns` flows short facts side by side; `figures` sets a few large. */
  kind?: "rows" | "columns" | "figures";
}

/** Names and their values. A fact without a value is left out. */
export function Facts({ facts, kind = "rows" }: FactsProps): VNode {
  const known = facts.filter(([, value]) => value !== undefined && value !== null);
  return (
    <dl class={kind === "figures" ? "figures" : "facts"} data-kind={kind}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
