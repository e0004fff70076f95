import { Contributions, contributionsIn } from "../answer/Contributions";
import { useRecords } from "../api/answers";
import type { Answer, Table } from "../api/types";
import { columnsOf } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { rowCount, t } from "../text";
import { Facts } from "../ui/Facts";
import { Loaded, Notice } from "../ui/states";
import { QueryShown } from "./FigureSource";

type Props = { answer: Answer; table: number; row: number; column?: number };

export function Records({ answer, table: at, row, column }: Props) {
  const table = answer.tables[at];
  const records = useRecords(answer.id, { table: at, row, column });
  const contributions = contributionsIn(answer);
  const key = String(table?.rows[row]?.[0]);
  const explained = at === 0 && contributions?.table.rows.some(([name]) => String(name) === key);
  return (
    <>
      {table && <RowFacts table={table} row={row} />}
      {explained && contributions && (
        <>
          <h3 className="source-section">{t("Contributions")}</h3>
          <div className="card">
            <Contributions {...contributions} only={key} />
          </div>
        </>
      )}
      <Loaded query={records}>
        {({ table: found, source, count, reason }) =>
          found ? (
            <>
              <header className="source-section">
                <h3>{source ? t("Records in {table}", { table: source }) : t("Records")}</h3>
                <span className="muted">{rowCount(count ?? found.rows.length)}</span>
              </header>
              {found.rows.length === 1 ? (
                <div className="card padded">
                  <RowFacts table={found} row={0} />
                </div>
              ) : (
                <div className="card">
                  <DataTable table={found} label={t("Records")} visibleRows={12} />
                </div>
              )}
              <QueryShown sql={found.sql} />
            </>
          ) : (
            !explained && <Notice tone="info">{reason}</Notice>
          )
        }
      </Loaded>
    </>
  );
}

function RowFacts({ table, row }: { table: Table; row: number }) {
  return (
    <Facts facts={columnsOf(table).map((column, at) => [column.heading, column.write(table.rows[row]?.[at]) || "—"])} />
  );
}
