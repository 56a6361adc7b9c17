import type { VNode } from "preact";
import { Page } from "../../ui/page.tsx";

export function RegisterPage(): VNode {
  return <Page title="Register">{null}</Page>;
}
