import type { ReactNode } from "react";
import type { Figure } from "../api/types";
import { t } from "../text";

// While the text is split into blocks, each figure is one private-use character, so that none is cut in two.
const FIRST_MARK = 0xe000;
const MARK = /([\ue000-\uf8ff])/g;
// A line may break on either side of a button, which would strand a bracket or full stop.
const PUNCTUATED = /([("]?[\ue000-\uf8ff][.,;:)"]*)/;

type Props = {
  text: string;
  figures: readonly Figure[];
  chosen?: Figure;
  onFigure?: (figure: Figure) => void;
};
type Inline = (text: string) => ReactNode;

/** An answer's text, built from text nodes only: no HTML, link or image in it ever becomes one. */
export function Prose({ text, figures, chosen, onFigure }: Props) {
  const inline: Inline = (piece) =>
    piece.split(PUNCTUATED).map((part, at) => {
      const [opening, mark = "", closing] = part.split(MARK);
      const figure = figures[mark.charCodeAt(0) - FIRST_MARK];
      if (!figure) return part;
      if (!onFigure) return `${opening}${figure.text}${closing}`;
      return (
        <span key={at} className="unbroken">
          {opening}
          <button
            type="button"
            className="figure"
            title={t("Show the source")}
            aria-expanded={figure.start === chosen?.start}
            onClick={() => onFigure(figure)}
          >
            {figure.text}
          </button>
          {closing}
        </span>
      );
    });
  return <div className="prose">{paragraphs(withMarks(text, figures), inline)}</div>;
}

function withMarks(text: string, figures: readonly Figure[]): string {
  const characters = [...text.replace(MARK, "\ufffd")]; // Offsets count code points.
  figures.forEach(({ start, text: written }, at) => {
    const length = [...written].length;
    if (characters.slice(start, start + length).join("") !== written) return;
    characters.fill("", start, start + length)[start] = String.fromCharCode(FIRST_MARK + at);
  });
  return characters.join("");
}

/** Paragraphs, and the runs of lines that tieout itself marks as a quotation or a list. */
function paragraphs(text: string, inline: Inline): ReactNode {
  return text
    .split(/((?:^> .*\n?|^>\n)+|(?:^ *- .*\n?)+)|\n\n+/m)
    .map((block) => block?.trim())
    .filter(Boolean)
    .map((block, at) => {
      if (block.startsWith("> ")) return <blockquote key={at}>{inline(block.replace(/^> ?/gm, ""))}</blockquote>;
      if (!block.startsWith("- ")) return <p key={at}>{inline(block)}</p>;
      return (
        <ul key={at}>
          {block.split("\n").map((line, number) => (
            <li key={number}>{inline(line.trim().slice(2))}</li>
          ))}
        </ul>
      );
    });
}
