/** Redraw an answer's Vega-Lite spec as another kind of chart, from the same values. */

import type { Table } from "../api/types";

export type Spec = Record<string, unknown>;
export type Kind = "bar" | "line" | "area" | "arc" | "point";

type Channel = { field?: string; type?: string; title?: string | null; format?: string; [option: string]: unknown };
type Encoding = Partial<Record<"x" | "y" | "theta" | "color", Channel>> & { tooltip?: Channel[] };
type Unit = { mark?: Kind | { type: Kind }; encoding?: Encoding; data?: { values?: Record<string, unknown>[] } };

const MAX_SLICES = 10;
const MAX_UPRIGHT_BARS = 100;

export function kindOf(spec: Spec): Kind | undefined {
  const { mark } = spec as Unit;
  return typeof mark === "string" ? mark : mark?.type;
}

/** What a chart of one measure by one label is made of. Layered charts, such as a forecast, have no other kind. */
function parts(spec: Spec) {
  const { encoding, data } = spec as Unit;
  if (!kindOf(spec) || !encoding || !data?.values || "x2" in encoding || "y2" in encoding) return null;
  const placed = encoding.theta ? [encoding.theta, encoding.color] : [encoding.x, encoding.y];
  const measure = placed.find((channel) => channel?.type === "quantitative");
  const label = placed.find((channel) => channel && channel.type !== "quantitative");
  if (!measure?.field || !label?.field) return null;
  const tips = Array.isArray(encoding.tooltip) ? encoding.tooltip : [];
  const format = tips.find((tip) => tip.field === measure.field)?.format;
  return {
    values: data.values,
    amounts: data.values.map((value) => Number(value[measure.field ?? ""])),
    measure: {
      field: measure.field,
      type: "quantitative",
      title: measure.title,
      axis: measure.axis ?? (format?.endsWith("%") ? { format: "~%" } : {}),
    },
    label,
    // A time axis plots each period's first day; its name is in the tooltip.
    named: label.type === "temporal" ? (tips.find((tip) => tip.title === label.title) ?? label) : label,
    series: encoding.theta ? undefined : encoding.color,
    // The server stacks series only when they add up, and a line does not say whether they do.
    stacks: kindOf(spec) !== "line" && measure.stack !== null,
    tips,
  };
}

/** Which table's rows are its values, if any: each then has its row's `position`, and column N as the field `cN`. */
export function drawnFrom(spec: Spec, tables: readonly Table[]): { table: number; isPartial: boolean } | undefined {
  const values = (spec as Unit).data?.values ?? [];
  const table = tables.findIndex(({ rows }) =>
    values.every((value) => {
      const amounts = Object.entries(value).filter(([field, cell]) => /^c\d+$/.test(field) && typeof cell !== "string");
      const row = rows[Number(value.position)];
      return (
        row && amounts.length && amounts.every(([field, cell]) => Number(row[Number(field.slice(1))]) === Number(cell))
      );
    }),
  );
  if (table < 0 || !values.length) return undefined;
  return { table, isPartial: values.length < (tables[table]?.rows.length ?? 0) };
}

export function kindsFor(spec: Spec): Kind[] {
  const chart = parts(spec);
  if (!chart) return [];
  // A title warns that rows are left out or incomplete, so they are not the parts of a whole.
  const slices = !chart.series && !spec.title && chart.values.length <= MAX_SLICES;
  const pie = kindOf(spec) === "arc" || (slices && chart.amounts.every((amount) => amount >= 0));
  return ["bar", "line", "area", ...(pie ? (["arc"] as const) : [])];
}

export function redrawn(spec: Spec, kind: Kind | undefined): Spec {
  const chart = parts(spec);
  if (!chart || !kind || kind === kindOf(spec) || !kindsFor(spec).includes(kind)) return spec;
  const { measure, label, named, series, stacks, tips: tooltip, values } = chart;
  const category = { field: named.field, type: "nominal", title: named.title, sort: label.sort ?? null };
  if (kind === "arc") {
    const order = { field: "position", type: "quantitative" };
    return {
      ...spec,
      mark: "arc",
      encoding: { theta: { ...measure, axis: undefined }, color: category, order, tooltip },
    };
  }
  const dated = label.type === "temporal" && (kind !== "bar" || values.length > MAX_UPRIGHT_BARS);
  const axis = { labelAngle: values.length < 8 ? 0 : -45, labelOverlap: true, labelLimit: 110 };
  const encoding = {
    x: dated ? label : { ...category, axis },
    y: kind === "line" || stacks ? measure : { ...measure, stack: null },
    ...(series && { color: series }),
    ...(series && kind === "bar" && !stacks && { xOffset: { field: series.field } }),
    tooltip,
  };
  const looks = { bar: {}, point: {}, line: { point: values.length <= 40 }, area: { opacity: series ? 0.6 : 0.7 } };
  return { ...spec, mark: { type: kind, ...looks[kind] }, encoding };
}
