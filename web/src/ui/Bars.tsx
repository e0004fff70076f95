type Bar = { label: string; detail?: string; size: number; text: string };

/** Labelled bars that start from a shared zero. */
export function Bars({ label, bars, diverging }: { label: string; bars: Bar[]; diverging?: boolean }) {
  const low = Math.min(0, ...bars.map((bar) => bar.size));
  const span = Math.max(0, ...bars.map((bar) => bar.size)) - low || 1;
  const percent = (size: number) => `${(100 * size) / span}%`;
  return (
    <ul className="bars" aria-label={label}>
      {bars.map((bar, at) => (
        <li key={at}>
          <span title={bar.detail}>
            {bar.label} {bar.detail && <span className="muted">{bar.detail}</span>}
          </span>
          <span className="track">
            <i
              className={diverging && bar.size > 0 ? "raises" : undefined}
              style={{ left: percent(Math.min(0, bar.size) - low), width: percent(Math.abs(bar.size)) }}
            />
          </span>
          <span className="numeric">{bar.text}</span>
        </li>
      ))}
    </ul>
  );
}
