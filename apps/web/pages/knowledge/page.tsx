import "./knowledge.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Page } from "../../ui/page.tsx";
import { Decisions } from "./decisions.tsx";
import { Documents } from "./documents.tsx";
import { Search } from "./search.tsx";

export function KnowledgePage(): VNode {
  const [revision, setRevision] = useState(0);
  return (
    <Page title="Knowledge" lead="An answer that comes without a source is checked against these documents.">
      <div class="columns knowledge">
        <Documents revision={revision} onChange={() => setRevision((count) => count + 1)} />
        <Search revision={revision} />
      </div>
      <Decisions />
    </Page>
  );
}
