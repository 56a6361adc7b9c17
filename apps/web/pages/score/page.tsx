import type { VNode } from "preact";
import { Page } from "../../ui/page.tsx";

export function ScorePage(): VNode {
  return <Page title="Score">{null}</Page>;
}
