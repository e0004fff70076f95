import { ArrowDownRight, ArrowUpRight } from "lucide-react";
import type { Answer, Figure, Table } from "../api/types";
import { columnsOf, rowName } from "../table/columns";
import { capital, t } from "../text";
import { contributionsIn } from "./Contributions";

const MOST_FIGURES = 4;
const FEW_ROWS = 10;
// An amount, count or rate. Four digits with no separator are a year or a code.
const AMOUNT = /^[-−+]?[A-Z]{0,3}\p{Sc}? ?(?!\d{4})\d[\d,.]*( ?(%|percent|thousand|million|billion|k|M|bn))?$/u;

// What the words before a figure say of it. A change is written with no sign.
const FALL = /\b(fell|down|dropped|declined|decreased)( by)? $/i;
const RISE = /\b(rose|up|grew|increased)( by)? $/i;
const BACKGROUND = /\b(of|among|over the)( the)? $/i;
// The columns of a prediction, beside which the rest are its inputs.
const PREDICTED = /^(probability|as_stored)$|(^|_)(predicted|expected)_/;

type Shown = { figure: Figure; caption: string; unit?: string };

const before = (figure: Figure, text: string) => [...text].slice(0, figure.start).slice(-30).join("");

const isTotal = (figure: Figure) => figure.derivation?.startsWith("sum ");

/** Each figure of a one-row result, or else the first amount that the text gives. */
function headlineOf(answer: Answer): Shown[] {
  const { text, figures, tables, status } = answer;
  const predicts = contributionsIn(answer) !== undefined;
  const amounts = figures.flatMap((figure): Shown[] => {
    const table = tables[figure.table ?? -1];
    if (status !== "answered" || !table || !AMOUNT.test(figure.text)) return [];
    if (figure.origin === "derived") {
      const countsFewRows = table.rows.length <= FEW_ROWS && figure.text === `${table.rows.length}`;
      const counts = /^[\d,]+$/.test(figure.text);
      return countsFewRows || (counts && BACKGROUND.test(before(figure, text)))
        ? []
        : [{ figure, caption: totalled(figure, table) ?? capital(figure.derivation ?? "") }];
    }
    const column = columnsOf(table)[figure.column ?? -1];
    if (!column?.numeric || (predicts && !PREDICTED.test(column.name))) return [];
    const unit = table.units[figure.column ?? -1]?.match(/^(?!money$)\p{L}+$/u)?.[0];
    const row = predicts && table.rows.length === 1 ? "" : rowName(table, figure.row ?? 0, predicts ? 1 : 2);
    return [{ figure, unit, caption: [capital(column.heading), row].filter(Boolean).join(" · ") }];
  });
  const cells = amounts.filter(({ figure }) => figure.origin === "cell" && figure.table === 0);
  if (tables[0]?.rows.length !== 1 || !cells.length) {
    // One group's amount, set large, would be taken for the whole.
    const total = amounts.find(({ figure }) => isTotal(figure) && figure.table === 0);
    return total && amounts[0]?.figure.origin === "cell" ? [total] : amounts.slice(0, 1);
  }
  // A later figure may match a cell only by chance, so each column is shown as it is first written.
  return cells
    .filter((each) => each === cells.find(({ figure }) => figure.column === each.figure.column))
    .slice(0, MOST_FIGURES);
}

/** A derived figure does not name its column, but a total can be traced to the only one that adds up to it. */
function totalled(figure: Figure, table: Table): string | undefined {
  if (table.truncated || !isTotal(figure)) return undefined;
  const sum = (at: number) => table.rows.reduce((total, row) => total + Number(row[at]), 0);
  const [only, other] = columnsOf(table).filter(
    (column, at) => column.numeric && column.write(sum(at)) === figure.text,
  );
  return only && !other ? `${only.heading} · ${t("sum of {n} rows", { n: table.rows.length })}` : undefined;
}

export function Headline({ answer, onFigure }: { answer: Answer; onFigure: (figure: Figure) => void }) {
  const shown = headlineOf(answer);
  if (!shown.length) return null;
  return (
    <dl className="headline">
      {shown.map(({ figure, caption, unit }) => (
        <div key={figure.start}>
          <dt>{caption}</dt>
          <dd>
            {FALL.test(before(figure, answer.text)) && <ArrowDownRight role="img" aria-label={t("Down by")} />}
            {RISE.test(before(figure, answer.text)) && <ArrowUpRight role="img" aria-label={t("Up by")} />}
            <button type="button" title={t("Show the source")} onClick={() => onFigure(figure)}>
              {figure.text}
            </button>
            {unit && !figure.text.includes(unit) && <span className="muted">{unit}</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
