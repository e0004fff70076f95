import type { ReactNode } from "react";

type Column<Row> = [heading: string, cell: (row: Row) => ReactNode, className?: string];

/** A short table under its title, whose first column names each row. With no rows, nothing. */
export function Grid<Row>({ title, rows, columns }: { title: string; rows: Row[]; columns: Column<Row>[] }) {
  if (!rows.length) return null;
  return (
    <section className="stack">
      <h2>{title}</h2>
      <div className="card scroller" tabIndex={0}>
        <table className="grid" aria-label={title}>
          <thead>
            <tr>
              {columns.map(([heading, , className]) => (
                <th key={heading} scope="col" className={className}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, number) => (
              <tr key={number}>
                {columns.map(([heading, cell, className], at) =>
                  at ? (
                    <td key={heading} className={className} data-heading={heading}>
                      {cell(row)}
                    </td>
                  ) : (
                    <th key={heading} scope="row">
                      {cell(row)}
                    </th>
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
