import type { VNode } from "preact";
import { Page } from "../../ui/page.tsx";

export function KnowledgePage(): VNode {
  return <Page title="Knowledge">{null}</Page>;
}
