import { useState } from "react";
import type { Answer, Table } from "../api/types";
import { t } from "../text";
import { Bars } from "../ui/Bars";

const signed = new Intl.NumberFormat("en-US", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});
const small = new Intl.NumberFormat("en-US", { signDisplay: "exceptZero", maximumSignificantDigits: 2 });

export function contributionsIn({ tables }: Answer) {
  const table = tables.find((each) => !each.sql && each.columns.join() === "row,input,value,effect");
  return table && { table, inPoints: tables[0]?.columns.includes("probability") ?? false };
}

/** How far each input moved one prediction from the typical one. */
export function Contributions({ table, inPoints, only }: { table: Table; inPoints: boolean; only?: string }) {
  const names = [...new Set(table.rows.map(([name]) => String(name)))];
  const [chosen, setChosen] = useState(only ?? names[0]);
  const bars = table.rows
    .filter(([name]) => String(name) === chosen)
    .map(([, input, value, effect]) => {
      const size = Number(effect) * (inPoints ? 100 : 1);
      return {
        label: String(input),
        detail: value == null ? undefined : String(value),
        size,
        text: (size && Math.abs(size) < 0.01 ? small : signed).format(size),
      };
    });
  return (
    <div className="contributions">
      <header>
        <p>
          {t(
            inPoints
              ? "How far each input moved the probability from the typical one, in percentage points."
              : "How far each input moved the prediction from the typical one.",
          )}
        </p>
        {!only && names.length > 1 && (
          <select aria-label={t("Row")} value={chosen} onChange={(event) => setChosen(event.target.value)}>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </header>
      <Bars label={t("Contributions")} bars={bars} diverging />
    </div>
  );
}
