import type { ReactNode } from "react";
import type { Answer, Figure } from "../api/types";
import { opened, openFigure } from "../source/opened";
import { t } from "../text";
import { Notice } from "../ui/states";
import "./answer.css";
import { Citations } from "./Citations";
import { Headline } from "./Headline";
import { Prose } from "./Prose";
import { Results } from "./Results";

const SHORT_READING = 220;

type Props = { answer: Answer; brief?: boolean; onRetry?: () => void; choices?: ReactNode };

export function AnswerView({ answer, brief, onRetry, choices }: Props) {
  const source = opened.use();
  const show = (figure: Figure) => openFigure(answer, figure);
  const prose = (
    <Prose
      text={choices ? withoutChoices(answer) : answer.text}
      figures={answer.figures}

      chosen={source?.kind === "figure" && source.answer.id === answer.id ? source.figure : undefined}
      onFigure={answer.status === "answered" ? show : undefined}
    />
  );
  return (
    <>
      <Headline answer={answer} onFigure={show} />
      {answer.status === "failed" ? (
        <Notice tone="error" title={t("That could not be answered")} onRetry={onRetry}>
          {prose}
        </Notice>
      ) : answer.status === "declined" ? (
        <Notice tone="info" title={t("No answer from this workspace")}>
          {prose}
        </Notice>
      ) : (
        prose
      )}
      {choices}
      <Reading text={answer.reading} folded={brief} />
      {!(brief && isOneFigure(answer)) && <Results answer={answer} visibleRows={brief ? 6 : undefined} />}
      <Citations citations={answer.citations} />
    </>
  );
}

function isOneFigure({ tables }: Answer): boolean {
  return tables.flatMap((table) => table.rows.flat()).length === 1;
}

/** The text ends by numbering the choices, which are shown as buttons instead. */
function withoutChoices({ text, suggestions }: Answer): string {
  const numbered = suggestions.map((choice, at) => `\n${at + 1}. ${choice}`).join("");
  return text.endsWith(numbered) ? text.slice(0, text.length - numbered.length) : text;
}

/** How the question was read. When long, the definitions after its first sentence fold away. */
function Reading({ text, folded }: { text: string; folded?: boolean }) {
  const cut = folded || text.length > SHORT_READING ? text.search(/\. \p{Lu}/u) + 1 : 0;
  const lead = (
    <>
      <strong>{t("Read as")}</strong> {cut ? text.slice(0, cut) : text}
    </>
  );
  if (!text.trim()) return null;
  if (!cut) return <p className="reading">{lead}</p>;
  return (
    <details className="reading">
      <summary>
        {lead} <span className="more">{t("Definitions and assumptions")}</span>
      </summary>
      <p>{text.slice(cut)}</p>
    </details>
  );
}
