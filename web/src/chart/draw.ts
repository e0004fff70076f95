/** The only module that imports Vega, so that it is fetched with the first chart. */

import { Error as ERRORS, expressionFunction, type Loader, logger, parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { compile, type Config, type TopLevelSpec } from "vega-lite";
import { kindOf, type Spec } from "./kinds";

const FONT = '"Inter Variable", system-ui, sans-serif';
const HEIGHT_PX = 250;
const NARROW_PX = 480;
const LIGHT = {
  ink: "#1b211f",
  muted: "#5a635f",
  grid: "#ebece8",
  paper: "#ffffff",
  series: "#17806a #d9952b #3f72b8 #c2563f #8467b3 #7fb5a5 #b0608e #8a9a3b #58a7c9 #8b8f8c".split(" "),
};
const DARK = {
  ink: "#e7ebe9",
  muted: "#9ba5a1",
  grid: "#272d2b",
  paper: "#181c1b",
  series: "#45b89b #e5ac52 #6f9fe0 #e3826c #a991d6 #a5d6c8 #d58ab5 #b0c060 #7cc4e2 #9aa09d".split(" "),
};

const refuse = () => Promise.reject(new Error("A chart loads nothing."));
const NO_LOADING: Loader = { load: refuse, sanitize: refuse, http: refuse, file: refuse };

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 6 });
expressionFunction("compact", (value: unknown, label: string) =>
  typeof value === "number" && Math.abs(value) >= 10_000 && !label.endsWith("%") ? compact.format(value) : label,
);

function config(dark: boolean, width: number): Config {
  const { ink, muted, grid, paper, series } = dark ? DARK : LIGHT;
  const labels = { labelColor: muted, labelFontSize: 11.5, titleColor: muted, titleFontSize: 11.5 };
  return {
    font: FONT,
    background: paper,
    view: { stroke: null },
    mark: { color: series[0] },
    text: { color: ink },
    rule: { color: muted },
    bar: { cornerRadiusEnd: 2 },
    line: { strokeWidth: 2, strokeJoin: "round" },
    arc: { innerRadius: Math.min(70, width / 6), stroke: paper, strokeWidth: 2 },
    scale: { bandPaddingInner: 0.28 },
    range: { category: series },
    title: { color: muted, fontSize: 12, fontWeight: 500, anchor: "start", offset: 12, limit: width },
    axis: {
      ...labels,
      titleFontWeight: 500,
      titlePadding: 10,
      labelPadding: 8,
      gridColor: grid,
      ticks: false,
      domain: false,
    },
    axisQuantitative: { tickCount: width < NARROW_PX ? 3 : 5, labelExpr: "compact(datum.value, datum.label)" },
    axisTemporal: { grid: false, labelSeparation: 10 },
    axisYDiscrete: { labelColor: ink },
    legend: {
      ...labels,
      titleFontWeight: 500,
      ...(width < NARROW_PX && { orient: "bottom", columns: 2, labelLimit: width / 2 - 50 }),
    },
  };
}

type Axis = { type?: string; axis?: object };

function sized(spec: Spec, width: number): Spec {
  const encoding = spec.encoding as { y?: Axis; yOffset?: object } | undefined;
  const listed = encoding?.y?.type === "nominal" || encoding?.y?.type === "ordinal";
  const bars = (spec.data as { values?: unknown[] } | undefined)?.values?.length ?? 0;
  const step = encoding?.yOffset ? 13 : bars > 12 ? 20 : 30;
  const y = { ...encoding?.y, axis: { title: null, ...encoding?.y?.axis, labelLimit: Math.min(220, width * 0.38) } };
  return {
    ...spec,
    ...(listed && { encoding: { ...encoding, y } }),
    width: kindOf(spec) === "arc" ? Math.min(width, NARROW_PX) : width,
    height: listed ? { step } : HEIGHT_PX,
    padding: 4,
    autosize: { type: "fit-x", contains: "padding" },
  };
}

/** Expressions are interpreted, since the content security policy forbids compiling them. */
export async function createView(spec: Spec, dark: boolean, width: number): Promise<View> {
  await document.fonts.ready; // Labels are measured.
  const quiet = logger(ERRORS);
  const compiled = compile(sized(spec, width) as unknown as TopLevelSpec, {
    config: config(dark, width),
    logger: quiet,
  });
  const runtime = parse(compiled.spec, undefined, { ast: true });
  return new View(runtime, { expr: expressionInterpreter, loader: NO_LOADING, renderer: "svg", logger: quiet });
}

/** A picture for a slide: light, twice the size, and titled with the question. */
export async function toPng(spec: Spec, question: string): Promise<Blob> {
  const subtitle = typeof spec.title === "string" ? spec.title : undefined;
  const title = { text: question, subtitle, color: LIGHT.ink, subtitleColor: LIGHT.muted, fontSize: 15 };
  const view = await createView({ ...spec, title }, false, 860);
  const canvas = await view.padding(20).toCanvas(2);
  view.finalize();
  return new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("PNG")))));
}
