import "./notice.css";
import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./icon.tsx";
import { TONE_ICONS, type Tone } from "./tone.ts";

interface NoticeProps {
  tone?: Tone;
  title?: string | undefined;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

/** A message in the flow of the page. A screen reader announces a bad one at once. */
export function Notice({ tone = "info", title, action, children }: NoticeProps): VNode {
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={tone === "bad" ? "alert" : TONE_ICONS[tone]} />
      <div>
        {title && <strong>{title} </strong>}
        {typeof children === "string" ? <WithCode text={children} /> : children}
      </div>
      {action}
    </div>
  );
}

/** Tercet's messages put commands between backticks. */
export function WithCode({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}
