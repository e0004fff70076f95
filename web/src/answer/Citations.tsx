import { FileText } from "lucide-react";
import type { Citation } from "../api/types";
import { openCitation } from "../source/opened";
import { t } from "../text";

export function Citations({ citations }: { citations: readonly Citation[] }) {
  if (!citations.length) return null;
  return (
    <ul className="citations" aria-label={t("Cited passages")}>
      {citations.map((citation, at) => (
        <li key={at}>
          <button type="button" className="card" onClick={() => openCitation(citation)}>
            <span className="where">
              <FileText />
              <strong>{citation.header_path.at(-1) ?? citation.source.split("/").at(-1)}</strong>
            </span>
            <span className="snippet">{citation.snippet}</span>
            <span className="file">
              {citation.source}
              {citation.page != null && ` · ${t("Page {n}", { n: citation.page })}`}
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}
