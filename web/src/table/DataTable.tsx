import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Cell, Table } from "../api/types";
import { rowCount, t } from "../text";
import { type Column, columnsOf } from "./columns";
import "./table.css";

// Every row is this high (table.css), so only those near the viewport need to be in the page.
const ROW_PX = 33;
const SPARE_ROWS = 12;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
const collator = new Intl.Collator(undefined, { numeric: true });

type Sort = { column: number; descending: boolean };
type Props = {
  table: Table;
  label: string;
  visibleRows?: number;
  /** A row to scroll to and mark, by its position in `table`, and a cell of it. */
  marked?: { row: number; column?: number | null };
  onOpen?: (row: number) => void;
};

export function DataTable({ table, label, visibleRows = 10, marked, onOpen }: Props) {
  const columns = columnsOf(table);
  const [sort, setSort] = useState<Sort | null>(null);
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  const followCursor = useRef(false);
  const order = useMemo(() => sorted(table, sort), [table, sort]);
  const widths = useMemo(() => columns.map((column, at) => widthOf(column, at, table)), [columns, table]);
  const first = Math.max(0, Math.min(top, order.length - visibleRows) - SPARE_ROWS);
  const shown = order.slice(first, top + visibleRows + SPARE_ROWS);
  const tabStop = cursor >= first && cursor < first + shown.length ? cursor : top;

  const markedAt = marked ? order.indexOf(marked.row) : -1;
  const markedColumn = marked?.column;
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || markedAt < 0) return;
    const offset = markedAt * ROW_PX - box.scrollTop;
    if (offset < 0 || offset > box.clientHeight - 2 * ROW_PX) box.scrollTop = (markedAt - 2) * ROW_PX;
    const heading = markedColumn == null ? undefined : box.querySelectorAll("th")[markedColumn];
    if (heading) box.scrollLeft = heading.offsetLeft + heading.offsetWidth - box.clientWidth;
  }, [markedAt, markedColumn]);

  useLayoutEffect(() => {
    if (followCursor.current) scroller.current?.querySelector<HTMLElement>("tr[tabindex='0']")?.focus();
    followCursor.current = false;
  });

  function onKey(event: KeyboardEvent, position: number, row: number) {
    const step = STEPS[event.key];
    if (step) {
      const next = Math.max(0, Math.min(order.length - 1, position + step));
      followCursor.current = next !== position;
      setCursor(next);
      if (next < first || next >= first + shown.length) setTop(next);
    } else if (event.key === "Enter") onOpen?.(row);
    else return;
    event.preventDefault();
  }

  function cycle(column: number, numeric: boolean) {
    if (sort?.column !== column) setSort({ column, descending: numeric });
    else setSort(sort.descending === numeric ? { column, descending: !numeric } : null);
    scroller.current?.scrollTo({ top: 0 });
  }

  return (
    <div className="data-table">
      <div
        ref={scroller}
        className="scroller"
        style={{ maxHeight: (visibleRows + 1.5) * ROW_PX }}
        onScroll={(event) => setTop(Math.max(0, Math.floor(event.currentTarget.scrollTop / ROW_PX)))}
      >
        <table
          aria-label={label}
          aria-rowcount={order.length + 1}
          style={{ minWidth: `${widths.reduce((sum, width) => sum + width, 0)}ch` }}
        >
          <thead>
            <tr aria-rowindex={1}>
              {columns.map((column, at) => {
                const direction = sort?.column !== at ? undefined : sort.descending ? "descending" : "ascending";
                return (
                  <th
                    key={at}
                    scope="col"
                    aria-sort={direction}
                    className={column.numeric ? "numeric" : undefined}
                    style={{ width: `${widths[at]}ch` }}
                  >
                    <button type="button" title={column.name} onClick={() => cycle(at, column.numeric)}>
                      <span>{column.heading}</span>
                      {direction && (direction === "descending" ? <ArrowDown /> : <ArrowUp />)}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody className={onOpen && "opens"}>
            <Gap rows={first} />
            {shown.map((row, offset) => (
              <tr
                key={row}
                aria-rowindex={first + offset + 2}
                aria-current={row === marked?.row || undefined}
                tabIndex={first + offset === tabStop ? 0 : -1}
                onKeyDown={(event) => onKey(event, first + offset, row)}
                onClick={() => getSelection()?.type !== "Range" && onOpen?.(row)}
              >
                {columns.map((column, at) => {
                  const text = column.write(table.rows[row]?.[at]);
                  return (
                    <td key={at} className={column.numeric ? "numeric" : undefined} title={text}>
                      {row === marked?.row && at === marked.column ? <mark>{text}</mark> : text}
                    </td>
                  );
                })}
              </tr>
            ))}
            <Gap rows={order.length - first - shown.length} />
          </tbody>
        </table>
      </div>
      <p className="table-foot">
        <span>
          {!table.truncated
            ? rowCount(order.length)
            : t(sort ? "Only the first {n} rows are sorted here." : "The first {n} rows. There are more.", {
                n: order.length,
              })}
        </span>
        {onOpen && order.length > 0 && <span>{t("Select a row to see its records")}</span>}
      </p>
    </div>
  );
}

function Gap({ rows }: { rows: number }) {
  return rows > 0 && <tr aria-hidden style={{ height: rows * ROW_PX }} />;
}

/** Row positions in display order. Blanks go last either way. */
function sorted(table: Table, sort: Sort | null): number[] {
  const order = [...table.rows.keys()];
  if (!sort) return order;
  const cells = table.rows.map((row) => row[sort.column] ?? null);
  return order.sort((a, b) => compare(cells[a] ?? null, cells[b] ?? null, sort.descending ? -1 : 1));
}

function compare(a: Cell, b: Cell, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`));
}

/** In characters, with the padding. Long text is cut; a figure never is. */
function widthOf(column: Column, at: number, table: Table): number {
  const longest = table.rows.reduce((most, row) => Math.max(most, column.write(row[at]).length), 0);
  const text = column.numeric || longest <= 12 ? longest : Math.min(at ? 44 : 26, 12 + (longest - 12) * 0.7);
  return Math.max(text, Math.min(28, column.heading.length * 0.8 + 1.5)) + 3;
}
