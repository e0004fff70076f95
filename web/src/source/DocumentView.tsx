import { FileText } from "lucide-react";
import { Fragment, type ReactNode, useLayoutEffect, useRef } from "react";
import type { Document } from "../api/types";
import { useDocument } from "../api/workspace";
import { t } from "../text";
import { Loaded, Notice } from "../ui/states";

export function DocumentView({ source, quote }: { source: string; quote?: string }) {
  return (
    <>
      <p className="document-name">
        <FileText />
        {source}
      </p>
      <Loaded query={useDocument(source, quote)}>
        {(document) => (
          <>
            {document.problem && <Notice tone="warning">{document.problem}</Notice>}
            {quote && !document.highlights.length && (
              <Notice tone="warning" title={t("The document no longer holds these words:")}>
                <p>{quote}</p>
              </Notice>
            )}
            <Blocks {...document} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Blocks({ blocks, highlights }: Document) {
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    root.current?.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, []);
  return (
    <div className="document" ref={root}>
      {blocks.map(({ text, level, page }, at) => {
        const words = highlighted(
          text,
          highlights.filter(({ block }) => block === at),
        );
        return (
          <Fragment key={at}>
            {page != null && page !== blocks[at - 1]?.page && (
              <p className="page-number eyebrow">{t("Page {n}", { n: page })}</p>
            )}
            {level ? <h3 className={level === 1 ? "top" : undefined}>{words}</h3> : <p>{words}</p>}
          </Fragment>
        );
      })}
    </div>
  );
}

function highlighted(text: string, spans: Document["highlights"]): ReactNode {
  if (!spans.length) return text;
  const characters = [...text]; // Offsets count code points.
  const cuts = [0, ...spans.flatMap(({ start, end }) => [start, end])];
  return cuts.map((cut, at) => {
    const piece = characters.slice(cut, cuts[at + 1]).join("");
    return at % 2 ? <mark key={at}>{piece}</mark> : piece;
  });
}
