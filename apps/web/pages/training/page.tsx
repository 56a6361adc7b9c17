import type { VNode } from "preact";
import { Page } from "../../ui/page.tsx";

export function TrainingPage(): VNode {
  return <Page title="Training">{null}</Page>;
}
