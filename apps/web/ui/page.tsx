import "./page.css";
import type { ComponentChildren, VNode } from "preact";

interface PageProps {
  title: string;
  /** One sentence on what the page is for. */
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, lead, actions, children }: PageProps): VNode {
  return (
    <div class="stack">
      <div class="page-head">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
