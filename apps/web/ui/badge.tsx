import "./badge.css";
import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";
import { TONE_ICONS, type Tone } from "./tone.ts";

interface BadgeProps {
  tone: Tone;
  icon?: IconName | undefined;
  children: ComponentChildren;
}

/** A state, in a word, a shape and a colour. */
export function Badge({ tone, icon = TONE_ICONS[tone], children }: BadgeProps): VNode {
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={icon} />
      {children}
    </span>
  );
}
