import { Prose } from "../answer/Prose";
import { t } from "../text";
import { Loading, Notice } from "../ui/states";
import { Timeline } from "./Timeline";
import type { Turn } from "./turns";

export function LiveTurn({ turn, onRetry }: { turn: Turn; onRetry: () => void }) {
  const text = turn.events.map((event) => (event.type === "token" ? event.text : "")).join("");
  const running = turn.state === "running";
  return (
    <article className="exchange stack" aria-busy={running}>
      <h2>{turn.question}</h2>
      <Timeline events={turn.events} live={running} />
      {text && <Prose text={text} figures={[]} />}
      {running && !text && <Loading label={t("Working on it…")} />}
      {turn.state === "stopped" && <Notice tone="info" title={t("Stopped")} onRetry={onRetry} />}
      {turn.state === "failed" && (
        <Notice tone="error" title={t("That could not be answered")} onRetry={onRetry}>
          <p role="alert">{turn.error}</p>
        </Notice>
      )}
    </article>
  );
}
