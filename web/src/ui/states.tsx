import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Info, type LucideIcon, RotateCw, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { t } from "../text";
import { Button } from "./Button";

export function Spinner() {
  return <span className="spinner" aria-hidden />;
}

export function Loading({ label = t("Loading…") }: { label?: string }) {
  return (
    <p className="loading" role="status">
      <Spinner />
      {label}
    </p>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

const SIGNS = { info: Info, warning: TriangleAlert, error: CircleAlert };
type NoticeProps = { tone: keyof typeof SIGNS; title?: string; onRetry?: () => void; children?: ReactNode };

export function Notice({ tone, title, onRetry, children }: NoticeProps) {
  const Sign = SIGNS[tone];
  return (
    <div className={`notice ${tone}`}>
      <Sign />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {onRetry && (
        <Button look="outline" icon={RotateCw} onClick={onRetry}>
          {t("Try again")}
        </Button>
      )}
    </div>
  );
}

type LoadedProps<Data> = { query: UseQueryResult<Data>; label?: string; children: (data: Data) => ReactNode };

/** The data once it has come; until then, that it is loading or why it did not. */
export function Loaded<Data>({ query, label, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading label={label} />;
  return (
    <Notice tone="error" onRetry={() => void query.refetch()}>
      <p role="alert">{query.error.message}</p>
    </Notice>
  );
}

/** Keeps one part that cannot be drawn from blanking the page. */
export class Contained extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  render() {
    if (!this.state.failed) return this.props.children;
    return <Notice tone="error" title={t("This could not be shown.")} onRetry={() => location.reload()} />;
  }
}
