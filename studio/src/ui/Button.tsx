import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon?: LucideIcon;
  tone?: "primary" | "quiet" | "danger";
  busy?: boolean;
}

export function Button({ icon: Icon, tone, busy, disabled, className = "", children, ...rest }: Props) {
  return (
    <button type="button" className={`button ${tone ?? ""} ${className}`} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: Props & { icon: LucideIcon; label: string }) {
  return <Button tone="quiet" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />;
}
