import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { View } from "vega";
import { t } from "../text";
import { Loading, Notice } from "../ui/states";
import { useDark } from "../ui/theme";
import "./chart.css";
import type { Spec } from "./kinds";

type Tip = { x: number; y: number; lines: [string, unknown][] };
type Props = { spec: Spec; label: string; onOpen?: (row: number) => void };

export function Chart({ spec, label, onOpen }: Props) {
  const dark = useDark();
  const canvas = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [state, setState] = useState<"pending" | "drawn" | "failed">("pending");
  const [tip, setTip] = useState<Tip | null>(null);
  const open = useEffectEvent((row: unknown) => typeof row === "number" && onOpen?.(row));

  // In a long thread, only the charts that come into view are drawn.
  useEffect(() => {
    const box = canvas.current;
    if (!box) return;
    const size = new ResizeObserver(() => setWidth(box.clientWidth));
    const sight = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && size.observe(box),
      { rootMargin: "100% 0px", root: box.closest(".page-body") },
    );
    sight.observe(box);
    return () => [size, sight].forEach((observer) => observer.disconnect());
  }, []);

  useEffect(() => {
    if (!width) return;
    let view: View | undefined;
    let wanted = true;
    async function draw() {
      const { createView } = await import("./draw");
      if (wanted) view = await createView(spec, dark, width);
      if (!wanted || !view || !canvas.current) return;
      view.tooltip((_, event: MouseEvent | null, __, value: unknown) =>
        setTip(
          event && value && typeof value === "object"
            ? { x: event.clientX, y: event.clientY, lines: Object.entries(value) }
            : null,
        ),
      );
      view.addEventListener(
        "click",
        (_, item) => item?.mark.marktype.match(/rect|arc|symbol/) && open(item.datum?.position),
      );
      await view.initialize(canvas.current).runAsync();
      setState("drawn");
    }
    draw().catch(() => setState("failed"));
    return () => {
      wanted = false;
      view?.finalize();
    };
  }, [spec, dark, width]);

  return (
    <div className={`chart ${state} ${onOpen ? "opens" : ""}`} onMouseLeave={() => setTip(null)}>
      <div role="img" aria-label={`${t("Chart")}: ${label}`}>
        <div ref={canvas} aria-hidden />
      </div>
      {state === "pending" && width > 0 && <Loading />}
      {state === "failed" && (
        <Notice tone="warning" title={t("The chart could not be drawn. The table has its figures.")} />
      )}
      {tip && (
        <dl className={`chart-tip ${tip.x > innerWidth / 2 ? "leftward" : ""}`} style={{ left: tip.x, top: tip.y }}>
          {tip.lines.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{String(value)}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
