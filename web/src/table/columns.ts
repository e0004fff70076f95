import type { Cell, Table } from "../api/types";
import { capital } from "../text";

export type Column = { name: string; heading: string; numeric: boolean; write: (cell: Cell | undefined) => string };

const MAX_EXACT_PLACES = 6;
const LABEL = /^id\b|\b(id|key|code|no|nr|num|number|ref|sku|zip|zipcode|postcode|phone|year|yr|fy)$/;
const AMOUNT = /\b(count|sum|total|per|distinct|many|number of)\b/;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T(?=\d\d:\d\d)/;
const SIGN = /\p{Sc}$/u;

const known = new WeakMap<Table, Column[]>();

/** How to head and write each column. Figures are set as in an answer's text in every language, so that they match. */
export function columnsOf(table: Table): Column[] {
  const columns = known.get(table) ?? table.columns.map((name, at) => describe(table, name, at));
  known.set(table, columns);
  return columns;
}

function describe(table: Table, name: string, at: number): Column {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  const unit = table.units[at];
  const cells = table.rows.map((row) => row[at]).filter((cell) => cell != null);
  const numbers = cells.filter((cell) => typeof cell === "number");
  const isLabel =
    !unit && LABEL.test(words.toLowerCase()) && !AMOUNT.test(words.toLowerCase()) && numbers.every(Number.isInteger);
  const numeric = numbers.length > 0 && numbers.length === cells.length && !isLabel;
  const figure = numeric ? figureWriter(numbers, unit) : String;
  const heading = table.headings[at] ?? capital(words);
  return {
    name,
    heading: unit && /^[A-Z]{3}$/.test(unit) && !heading.includes(unit) ? `${heading} (${unit})` : heading,
    numeric,
    write: (cell) => (typeof cell === "number" ? figure(cell) : String(cell ?? "").replace(TIMESTAMP, "$1 ")),
  };
}

function figureWriter(numbers: number[], unit: string | null | undefined): (value: number) => string {
  const percent = unit === "%";
  const sign = unit && SIGN.test(unit) ? unit : "";
  const shown = percent ? numbers.map((value) => Number((value * 100).toPrecision(12))) : numbers;
  const places = percent ? Math.min(2, placesFor(shown)) : Math.max(sign ? 2 : 0, placesFor(shown));
  const fixed = new Intl.NumberFormat("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
  return (value) => {
    const size = Math.abs(percent ? Number((value * 100).toPrecision(12)) : value);
    // A value that is not zero never reads as zero.
    const digits = size && size < 0.5 * 10 ** -places ? size.toPrecision(2) : fixed.format(size);
    return `${value < 0 ? "-" : ""}${sign}${digits}${percent ? "%" : ""}`;
  };
}

function placesFor(numbers: number[]): number {
  for (let places = 0; places <= MAX_EXACT_PLACES; places++) {
    if (numbers.every((value) => Number(value.toFixed(places)) === value)) return places && Math.max(places, 2);
  }
  return numbers.some((value) => Math.abs(value) >= 10) ? 2 : 4;
}

/** The words that tell this row from the others: its first cells that are not figures. */
export function rowName(table: Table, row: number, most = 2): string {
  return columnsOf(table)
    .flatMap((column, at) => (column.numeric ? [] : [column.write(table.rows[row]?.[at])]))
    .filter(Boolean)
    .slice(0, most)
    .join(" · ");
}
