import { Scale, Sigma } from "lucide-react";
import type { ReactNode } from "react";
import type { Schema } from "../api/types";
import { startThread } from "../chat/turns";
import { opened } from "../source/opened";
import { capital, t } from "../text";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Empty } from "../ui/states";

export function Metrics({ schema: { metrics } }: { schema: Schema }) {
  if (!metrics.length) {
    return (
      <Empty icon={Sigma} title={t("No metrics yet")}>
        <p>{t("A metric is a figure defined once, under metrics: in tieout.yaml, and then asked for by name.")}</p>
      </Empty>
    );
  }
  return (
    <div className="definitions">
      {metrics.map((metric) => (
        <Definition
          key={metric.name}
          of={metric}
          question={capital(metric.words)}
          sql={metric.where ? `${metric.sql}\nWHERE ${metric.where}` : metric.sql}
        />
      ))}
    </div>
  );
}

export function Rules({ schema: { rules } }: { schema: Schema }) {
  if (!rules.length) {
    return (
      <Empty icon={Scale} title={t("No rules yet")}>
        <p>{t("A rule turns a sentence of policy into a filter. Write it under rules: in tieout.yaml.")}</p>
      </Empty>
    );
  }
  return (
    <div className="definitions">
      {rules.map(({ source, quote, ...rule }) => (
        <Definition
          key={rule.name}
          of={rule}
          question={`Show the ${rule.words} ${rule.table.replaceAll("_", " ")}`}
          sql={rule.where}
        >
          {source && quote && (
            <blockquote>
              {quote}
              <button type="button" className="link" onClick={() => opened.set({ kind: "document", source, quote })}>
                {source}
              </button>
            </blockquote>
          )}
        </Definition>
      ))}
    </div>
  );
}

type Props = {
  of: Pick<Schema["rules"][number], "words" | "table" | "description" | "synonyms">;
  question: string;
  sql: string;
  children?: ReactNode;
};

function Definition({ of: { words, table, description, synonyms }, question, sql, children }: Props) {
  return (
    <section className="card padded stack">
      <header className="titled">
        <h2>{capital(words)}</h2>
        <span className="tag">{table}</span>
        <Button look="outline" aria-label={`${t("Ask")}: ${question}`} onClick={() => startThread(question)}>
          {t("Ask")}
        </Button>
      </header>
      {description && <p>{capital(description)}</p>}
      {children}
      <Code text={sql.trim()} sql />
      {synonyms.length > 0 && <p className="eyebrow">{`${t("Also called")}: ${synonyms.join(", ")}`}</p>}
    </section>
  );
}
