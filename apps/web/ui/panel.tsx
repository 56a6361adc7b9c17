import "./panel.css";
import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface PanelProps {
  title: string;
  /** Small print beside the title. */
  note?: ComponentChildren;
  actions?: ComponentChildren;
  /** Without padding, for a table or a list that runs to the edges. */
  flush?: boolean;
  children: ComponentChildren;
}

export function Panel({ title, note, actions, flush, children }: PanelProps): VNode {
  const id = useId();
  return (
    <section class="panel" aria-labelledby={id}>
      <div class="panel-head">
        <h2 id={id}>{title}</h2>
        {note && <span class="panel-note">{note}</span>}
        {actions && <div class="row panel-actions">{actions}</div>}
      </div>
      <div class={flush ? "panel-flush" : "panel-body stack"}>{children}</div>
    </section>
  );
}

/** Lets wide or long content scroll by itself, by keyboard too. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the focus
    <section class="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
