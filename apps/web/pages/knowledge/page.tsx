import "./knowledge.css";
import type { VNode } from "preact";
import { Page } from "../../ui/page.tsx";
import { Decisions } from "./decisions.tsx";
import { Documents } from "./documents.tsx";
import { Search } from "./search.tsx";

export function KnowledgePage(): VNode {
  return (
    <Page title="Knowledge" lead="An answer that comes without a source is checked against these documents.">
      <div class="columns knowledge">
        <Documents />
        <Search />
      </div>
      <Decisions />
    </Page>
  );
}
