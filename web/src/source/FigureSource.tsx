import { Check, Rows3 } from "lucide-react";
import type { Answer, Figure } from "../api/types";
import { columnsOf, rowName } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { capital, t } from "../text";
import { Button } from "../ui/Button";
import { Code } from "../ui/Code";
import { Facts } from "../ui/Facts";
import { opened } from "./opened";

const ORIGINS = {
  cell: "Ties out to a cell of the result",
  derived: "Worked out from the result",
  passage: "Quoted from a document",
  question: "Repeated from your question",
  workspace: "From the workspace’s names and definitions",
} as const;

export function FigureSource({ answer, figure }: { answer: Answer; figure: Figure }) {
  const { table: at, row, column } = figure;
  const table = answer.tables[at ?? -1];
  const openRow = (row: number, column?: number) =>
    opened.set({ kind: "records", answer, table: at ?? 0, row, column });
  const isCell = table && row != null && column != null;
  return (
    <>
      <p className="source-figure">{figure.text}</p>
      <p>
        <span className="tag good">
          <Check />
          {t(ORIGINS[figure.origin])}
        </span>
      </p>
      <Facts
        facts={[
          [t("Column"), isCell && columnsOf(table)[column]?.heading],
          [t("Row"), isCell && [row + 1, rowName(table, row)].filter(Boolean).join(" · ")],
          [t("Exact value"), isCell && String(table.rows[row]?.[column])],
          [t("Worked out as"), capital(figure.derivation ?? "")],
          [t("Question"), answer.question],
        ]}
      />
      {table && (
        <>
          <header className="source-section">
            <h3>{t("Result")}</h3>
            {isCell && (
              <Button look="outline" icon={Rows3} onClick={() => openRow(row, column)}>
                {t("See the records")}
              </Button>
            )}
          </header>
          <div className="card">
            <DataTable
              table={table}
              label={t("Result")}
              visibleRows={6}
              marked={isCell ? { row, column } : undefined}
              onOpen={openRow}
            />
          </div>
          <QueryShown sql={table.sql} />
        </>
      )}
    </>
  );
}

export function QueryShown({ sql }: { sql: string }) {
  if (!sql) return null;
  return (
    <>
      <h3 className="source-section">{t("Query")}</h3>
      <div className="card">
        <Code text={sql} sql />
      </div>
    </>
  );
}
