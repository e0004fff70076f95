import { ChartArea, ChartColumn, ChartLine, ChartPie, ChartScatter, Download } from "lucide-react";
import { useMemo, useState } from "react";
import { exported } from "../api/answers";
import type { Answer } from "../api/types";
import { Chart } from "../chart/Chart";
import { drawnFrom, type Kind, kindOf, kindsFor, redrawn, type Spec } from "../chart/kinds";
import { opened } from "../source/opened";
import { columnsOf } from "../table/columns";
import { DataTable } from "../table/DataTable";
import { t } from "../text";
import { Button, IconButton } from "../ui/Button";
import { Code } from "../ui/Code";
import { Menu } from "../ui/Menu";
import { toast } from "../ui/overlays";
import { save } from "../ui/save";
import { type Tab, Tabs } from "../ui/Tabs";
import { Contributions, contributionsIn } from "./Contributions";

const KINDS = {
  bar: [ChartColumn, "Bar chart"],
  line: [ChartLine, "Line chart"],
  area: [ChartArea, "Area chart"],
  arc: [ChartPie, "Pie chart"],
  point: [ChartScatter, "Scatter chart"],
} as const;

/** The chart, tables and SQL of an answer. */
export function Results({ answer, visibleRows }: { answer: Answer; visibleRows?: number }) {
  const drawn = useMemo(() => answer.chart && drawnFrom(answer.chart, answer.tables), [answer]);
  const [chosen, choose] = useState(drawn?.isPartial ? "table0" : undefined);
  const [kind, setKind] = useState<Kind>();
  const source = opened.use();
  const spec = useMemo(() => answer.chart && redrawn(answer.chart, kind), [answer.chart, kind]);
  const contributions = contributionsIn(answer);
  const queries = [...new Set(answer.tables.map((table) => table.sql).filter(Boolean))];
  const open = (table: number) => (row: number) => opened.set({ kind: "records", answer, table, row });
  const here = source && "answer" in source && source.answer.id === answer.id ? source : undefined;
  const mark = here?.kind === "figure" ? here.figure : here && { ...here, column: null };
  const tabs: Tab[] = [];

  if (spec && answer.chart) {
    const kinds = kindsFor(answer.chart);
    tabs.push({
      id: "chart",
      label: t("Chart"),
      panel: <Chart spec={spec} label={answer.question} onOpen={drawn ? open(drawn.table) : undefined} />,
      tools: (
        <div className="tools">
          {kinds.map((each) => (
            <IconButton
              key={each}
              icon={KINDS[each][0]}
              label={t(KINDS[each][1])}
              aria-pressed={each === kindOf(spec)}
              onClick={() => setKind(each)}
            />
          ))}
          <Export answer={answer} table={drawn?.table ?? 0} spec={spec} />
        </div>
      ),
    });
  }
  const listed = [...answer.tables.entries()].filter(([, table]) => table !== contributions?.table);
  const names = listed.map(([, table]) => columnsOf(table)[0]?.heading);
  listed.forEach(([at, table], number) => {
    const name = new Set(names).size === names.length ? names[number] : undefined;
    const label =
      listed.length === 1 ? t("Table") : name ? `${t("Table")}: ${name}` : t("Table {n}", { n: number + 1 });
    const marked = mark?.table === at && mark.row != null ? { row: mark.row, column: mark.column } : undefined;
    tabs.push({
      id: `table${at}`,
      label,
      panel: <DataTable table={table} label={label} visibleRows={visibleRows} marked={marked} onOpen={open(at)} />,
      tools: <Export answer={answer} table={at} spec={at === (drawn?.table ?? 0) ? spec : null} />,
    });
  });
  if (contributions) {
    tabs.push({
      id: "contributions",
      label: t("Contributions"),
      panel: <Contributions {...contributions} />,
      tools: <Export answer={answer} table={answer.tables.indexOf(contributions.table)} />,
    });
  }
  if (queries.length)
    tabs.push({ id: "sql", label: "SQL", panel: queries.map((sql) => <Code key={sql} text={sql} sql />) });

  if (!tabs.length) return null;
  return (
    <div className="card results">
      <Tabs label={t("Result")} tabs={tabs} chosen={chosen} onChoose={choose} />
    </div>
  );
}

function Export({ answer, table, spec }: { answer: Answer; table: number; spec?: Spec | null }) {
  async function download(format: "csv" | "xlsx" | "png") {
    if (format !== "png" && answer.tables[table]?.truncated) toast(t("Exporting every row. This can take a while."));
    try {
      const content =
        format === "png"
          ? await (await import("../chart/draw")).toPng(spec ?? {}, answer.question)
          : await exported(answer.id, table, format);
      save(content, answer.question, format);
    } catch (error) {
      toast((error as Error).message);
    }
  }
  return (
    <Menu label={t("Export")} icon={Download}>
      <Button onClick={() => void download("xlsx")}>{t("Excel workbook (.xlsx)")}</Button>
      <Button onClick={() => void download("csv")}>{t("CSV file (.csv)")}</Button>
      {spec && <Button onClick={() => void download("png")}>{t("Chart image (.png)")}</Button>}
    </Menu>
  );
}
