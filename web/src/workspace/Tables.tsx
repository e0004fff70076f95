import { Table2 } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import type { Schema, TableSchema } from "../api/types";
import { useSql } from "../api/workspace";
import { DataTable } from "../table/DataTable";
import { capital, count, rowCount, t } from "../text";
import { Facts } from "../ui/Facts";
import { Grid } from "../ui/Grid";
import { Empty, Loaded } from "../ui/states";

const EXAMPLES = 4;
const ROLES = { key: "Key", dimension: "Category", measure: "Measure", time: "Date", flag: "Yes or no" } as const;
const compact = new Intl.NumberFormat("en-US", { notation: "compact" });

export const tableAddress = (name: string) => `/workspace/tables?${new URLSearchParams({ name })}`;

export function Tables({ schema }: { schema: Schema }) {
  const [search] = useSearchParams();
  const table = schema.tables.find(({ name }) => name === search.get("name")) ?? schema.tables[0];
  if (!table) return <Empty icon={Table2} title={t("No tables yet")} />;
  const joins = schema.relationships.filter((each) => [each.table, each.to_table].includes(table.name));
  return (
    <div className="browser">
      <nav aria-label={t("Tables")}>
        {schema.tables.map(({ name, rows, filtered }) => (
          <Link key={name} href={tableAddress(name)} aria-current={name === table.name ? "page" : undefined}>
            <span>{name}</span>
            {!filtered && <span className="muted">{compact.format(rows)}</span>}
          </Link>
        ))}
      </nav>
      <div className="stack" key={table.name}>
        <header className="titled">
          <h2>{table.name}</h2>
          <span className="tag">{table.filtered ? t("Only the rows for your role") : rowCount(table.rows)}</span>
        </header>
        {table.description && <p>{capital(table.description)}</p>}
        <Facts
          facts={[
            [t("One row is"), table.words],
            [t("Key"), table.key.join(", ")],
            [t("Also called"), table.synonyms.join(", ")],
            [
              t("Joins"),
              joins.length > 0 &&
                joins.map((join, at) => {
                  const other = join.table === table.name ? join.to_table : join.table;
                  return (
                    <p key={at}>
                      <Link className="link" href={tableAddress(other)}>
                        {other}
                      </Link>{" "}
                      <span className="muted">
                        {[...new Set([join.columns.join("+"), join.to_columns.join("+")])].join(" → ")}
                      </span>
                    </p>
                  );
                }),
            ],
          ]}
        />
        <Preview name={table.name} />
        <Grid
          title={t("Columns")}
          rows={table.columns}
          columns={[
            [t("Column"), ({ name }) => name],
            [
              t("Read as"),
              ({ role, unit }) => <span className="tag">{[t(ROLES[role]), unit].filter(Boolean).join(" · ")}</span>,
            ],
            [t("Values"), (column) => <Values {...column} />],
            [t("Distinct"), ({ distinct }) => count(distinct), "numeric"],
            [t("Blank"), ({ missing }) => count(missing), "numeric"],
          ]}
        />
      </div>
    </div>
  );
}

function Values({ role, low, high, common, description, sql, sensitive }: TableSchema["columns"][number]) {
  const write = (value: unknown) =>
    role === "measure" && typeof value === "number"
      ? value.toLocaleString("en-US", { maximumSignificantDigits: 15 })
      : String(value);
  const ranged = low != null && high != null && (role === "time" || typeof low === "number");
  const examples = common.slice(0, EXAMPLES).join(", ") + (common.length > EXAMPLES ? ", …" : "");
  return (
    <>
      {description && <p>{capital(description)}</p>}
      <p className="muted" title={sql ?? undefined}>
        {sensitive
          ? t("Sensitive")
          : sql
            ? t("Worked out from other columns")
            : ranged
              ? `${write(low)} – ${write(high)}`
              : examples}
      </p>
    </>
  );
}

function Preview({ name }: { name: string }) {
  const path = name.split(".").map((part) => `"${part.replaceAll('"', '""')}"`);
  return (
    <Loaded query={useSql(`SELECT * FROM ${path.join(".")}`)}>
      {(table) => (
        <div className="card">
          <DataTable table={table} label={name} visibleRows={6} />
        </div>
      )}
    </Loaded>
  );
}
