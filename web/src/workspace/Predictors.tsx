import { Target } from "lucide-react";
import { useState } from "react";
import { useSession } from "../api/session";
import type { Predictor } from "../api/types";
import { usePredictors, useSchema, useTrain } from "../api/workspace";
import { count, language, t } from "../text";
import { Bars } from "../ui/Bars";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { Empty, Loaded, Notice, Spinner } from "../ui/states";

const MOST_INPUTS = 8;
const SCORES: Record<string, string> = { roc_auc: "ROC-AUC", pr_auc: "PR-AUC", r2: "R²", brier: "Brier" };
const score = new Intl.NumberFormat("en-US", { minimumFractionDigits: 3, maximumFractionDigits: 3 });

export function Predictors() {
  const predictors = usePredictors();
  const admin = useSession().data?.admin;
  return (
    <>
      {admin && <Train />}
      <Loaded query={predictors}>
        {(all) =>
          all.length ? (
            all.map((predictor) => <Card key={predictor.target} predictor={predictor} />)
          ) : (
            <Empty icon={Target} title={t("No predictors yet")}>
              <p>{t("A predictor learns one column from the others, and is scored on rows that it has not seen.")}</p>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Train() {
  const tables = useSchema().data?.tables ?? [];
  const [target, setTarget] = useState("");
  const train = useTrain();
  if (!tables.length) return null;
  return (
    <>
      <div className="titled">
        <select aria-label={t("Column to predict")} value={target} onChange={(event) => setTarget(event.target.value)}>
          <option value="">{t("Column to predict")}</option>
          {tables.map((table) => (
            <optgroup key={table.name} label={table.name}>
              {table.columns
                .filter(({ role }) => role !== "key" && role !== "time")
                .map(({ name }) => (
                  <option key={name}>{`${table.name}.${name}`}</option>
                ))}
            </optgroup>
          ))}
        </select>
        <Button look="outline" disabled={!target || train.isPending} onClick={() => train.mutate(target)}>
          {t("Train")}
        </Button>
        <span role="status">
          {train.isPending && (
            <>
              <Spinner /> {t("Training. This can take a minute.")}
            </>
          )}
        </span>
      </div>
      {train.error && (
        <Notice tone="error">
          <p role="alert">{train.error.message}</p>
        </Notice>
      )}
    </>
  );
}

function Card({ predictor }: { predictor: Predictor }) {
  const { metrics, spread, baseline, excluded } = predictor;
  const words = new Map(predictor.inputs.map((input) => [input.name, input.words]));
  const bars = Object.entries(predictor.importance)
    .slice(0, MOST_INPUTS)
    .map(([input, size]) => ({ label: words.get(input) ?? input, size, text: score.format(size) }));
  return (
    <section className="card padded stack">
      <header className="titled">
        <h2>{predictor.target}</h2>
        <span className={`tag ${predictor.beats_baseline ? "good" : "warning"}`}>
          {t(predictor.beats_baseline ? "Beats the baseline" : "No better than the baseline")}
        </span>
      </header>
      {predictor.stale && <Notice tone="warning">{predictor.stale}</Notice>}
      <dl className="scores">
        {Object.entries(metrics).map(([name, value]) => (
          <div key={name}>
            <dt className="eyebrow">{name === "accuracy" ? t("Accuracy") : (SCORES[name] ?? name.toUpperCase())}</dt>
            <dd>
              <strong>{score.format(value)}</strong> {spread[name] !== undefined && `± ${score.format(spread[name])}`}
            </dd>
            {baseline[name] !== undefined && <dd>{t("baseline {n}", { n: score.format(baseline[name]) })}</dd>}
          </div>
        ))}
      </dl>
      <div className="halves">
        <div className="stack">
          <h3 className="eyebrow">{t("What it relies on")}</h3>
          <Bars label={t("What it relies on")} bars={bars} />
        </div>
        <div className="stack">
          <h3 className="eyebrow">{t("How it was trained")}</h3>
          <Facts
            facts={[
              [t("Learner"), predictor.learner],
              [t("Rows"), count(predictor.rows)],
              [
                t("Trained"),
                new Date(predictor.trained_at).toLocaleString(language.get(), {
                  dateStyle: "medium",
                  timeStyle: "short",
                }),
              ],
              [t("Validation"), predictor.validation],
              [
                t("Left out"),
                Object.keys(excluded).length > 0 &&
                  Object.entries(excluded).map(([column, why]) => <p key={column}>{`${column}: ${why}`}</p>),
              ],
              [t("Notes"), predictor.notes.join(" ")],
            ]}
          />
        </div>
      </div>
    </section>
  );
}
