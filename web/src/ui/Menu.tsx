import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Button, IconButton } from "./Button";
import { stepFocus } from "./keys";

type Props = { label: string; icon: LucideIcon; iconOnly?: boolean; children: ReactNode };

/** The browser's own popover, which closes on Escape or a click elsewhere and gives the focus back. */
export function Menu({ label, icon, iconOnly, children }: Props) {
  const id = useId();
  const [open, setOpen] = useState(false);
  const move = (event: KeyboardEvent<HTMLElement>) => stepFocus(event, "button", "ArrowUp", "ArrowDown");
  return (
    <span className="menu-anchor" onKeyDown={open ? move : undefined}>
      {iconOnly ? (
        <IconButton icon={icon} label={label} popoverTarget={id} />
      ) : (
        <Button icon={icon} popoverTarget={id}>
          <span>{label}</span>
        </Button>
      )}
      <div
        id={id}
        popover="auto"
        className="menu"
        role="group"
        aria-label={label}
        onBeforeToggle={(event) => setOpen(event.newState === "open")}
        onClickCapture={(event) => (event.target as Element).closest("button") && event.currentTarget.hidePopover()}
      >
        {children}
      </div>
    </span>
  );
}
