import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { icon?: LucideIcon; look?: "primary" | "outline" | "quiet" | "danger" };

export function Button({ icon: Icon, look = "quiet", className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${look} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: Props & { label: string }) {
  return <Button aria-label={label} title={label} className={`square ${className}`} {...rest} />;
}
