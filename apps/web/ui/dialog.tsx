import "./dialog.css";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: string;
  /** Called on Escape. */
  onClose(): void;
  /** Beside the title. */
  action?: ComponentChildren;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. The browser holds the focus, and gives it back. */
export function Dialog({ title, onClose, action, children }: DialogProps): VNode {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    return () => dialog.close();
  }, []);
  return (
    <dialog ref={ref} aria-labelledby={id} onCancel={onClose}>
      <div class="stack">
        <div class="dialog-head">
          <h2 id={id}>{title}</h2>
          {action}
        </div>
        {children}
      </div>
    </dialog>
  );
}
