import "./button.css";
import type { ComponentProps, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

export interface ButtonStyle {
  /** A view has one primary button at most. */
  variant?: "primary" | "plain" | "quiet" | "danger";
  small?: boolean;
  icon?: IconName;
}

type ButtonProps = ComponentProps<"button"> & ButtonStyle & { busy?: boolean };

/** A busy button ignores presses, and unlike a disabled one keeps the focus. */
export function Button({ variant, small, icon, busy, children, onClick, ...rest }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class="button"
      data-variant={variant}
      data-small={small}
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
