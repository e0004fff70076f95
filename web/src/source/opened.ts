import type { Answer, Citation, Figure } from "../api/types";
import { createStore } from "../ui/store";

export type Source =
  | { kind: "figure"; answer: Answer; figure: Figure }
  | { kind: "records"; answer: Answer; table: number; row: number; column?: number }
  | { kind: "document"; source: string; quote?: string };

/** What the panel beside the page is showing. */
export const opened = createStore<Source | null>(null);

export function openFigure(answer: Answer, figure: Figure) {
  const citation = answer.citations[figure.citation ?? -1];
  if (citation) openCitation(citation);
  else opened.set({ kind: "figure", answer, figure });
}

export function openCitation(citation: Citation) {
  opened.set({ kind: "document", source: citation.source, quote: citation.snippet });
}
