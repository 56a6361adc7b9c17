import "./segmented.css";
import type { VNode } from "preact";
import { useId } from "preact/hooks";

interface SegmentedProps<Value> {
  /** Names the group for a screen reader. */
  label: string;
  options: readonly { value: Value; label: string; disabled?: boolean }[];
  value: Value;
  onChange(value: Value): void;
}

/** One choice among a few, as radio buttons. */
export function Segmented<Value extends string>(props: SegmentedProps<Value>): VNode {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={props.label}>
      {props.options.map(({ value, label, disabled }) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            disabled={disabled}
            onChange={() => props.onChange(value)}
          />
          {label}
        </label>
      ))}
    </div>
  );
}
