import { Lexer, type MarkedToken, type Token } from "marked";
import { Fragment, type ReactNode } from "react";
import type { Figure } from "../api/types";
import { t } from "../text";

// While the text is split into blocks, each figure is one private-use character, so that none is cut in two.
const FIRST_MARK = 0xe000;
const MARK = /([\ue000-\uf8ff])/g;
const LIST_NUMBER = /^\d+[.)] /;

type Props = {
  text: string;
  figures: readonly Figure[];
  /** A model writes Markdown. In any other text, an asterisk belongs to somebody's data. */
  markdown: boolean;
  chosen?: Figure;
  onFigure?: (figure: Figure) => void;
};
type Inline = (text: string) => ReactNode;

/** An answer's text, built from text nodes only: no HTML, link or image in it ever becomes one. */
export function Prose({ text, figures, markdown, chosen, onFigure }: Props) {
  const inline: Inline = (piece) =>
    piece.split(MARK).map((part, at) => {
      const figure = at % 2 ? figures[part.charCodeAt(0) - FIRST_MARK] : undefined;
      if (!figure || !onFigure) return figure?.text ?? part;
      return (
        <button
          key={at}
          type="button"
          className="figure"
          title={t("Show the source")}
          aria-expanded={figure.start === chosen?.start}
          onClick={() => onFigure(figure)}
        >
          {figure.text}
        </button>
      );
    });
  const marked = withMarks(text, figures);
  return <div className="prose">{markdown ? render(Lexer.lex(marked), inline) : paragraphs(marked, inline)}</div>;
}

function withMarks(text: string, figures: readonly Figure[]): string {
  const characters = [...text.replace(MARK, "\ufffd")]; // Offsets count code points.
  figures.forEach(({ start, text: written }, at) => {
    const length = [...written].length;
    const before = characters[start - 1] ?? "\n";
    const numbersList = before === "\n" && LIST_NUMBER.test(characters.slice(start, start + length + 2).join(""));
    if (numbersList || characters.slice(start, start + length).join("") !== written) return;
    characters.fill("", start, start + length)[start] = String.fromCharCode(FIRST_MARK + at);
  });
  return characters.join("");
}

/** Paragraphs, and the runs of lines that tieout itself marks as a quotation or a list. */
function paragraphs(text: string, inline: Inline): ReactNode {
  return text
    .split(/((?:^> .*\n?|^>\n)+|(?:^- .*\n?)+)|\n\n+/m)
    .map((block) => block?.trim())
    .filter(Boolean)
    .map((block, at) => {
      if (block.startsWith("> ")) return <blockquote key={at}>{inline(block.replace(/^> ?/gm, ""))}</blockquote>;
      if (!block.startsWith("- ")) return <p key={at}>{inline(block)}</p>;
      return (
        <ul key={at}>
          {block.split("\n").map((line, number) => (
            <li key={number}>{inline(line.slice(2))}</li>
          ))}
        </ul>
      );
    });
}

function render(tokens: Token[], inline: Inline): ReactNode {
  return tokens.map((token, at) => <Fragment key={at}>{element(token as MarkedToken, inline)}</Fragment>);
}

function element(token: MarkedToken, inline: Inline): ReactNode {
  const inner = "tokens" in token && token.tokens && render(token.tokens, inline);
  switch (token.type) {
    case "space":
    case "def":
    case "hr":
      return null;
    case "br":
      return <br />;
    case "paragraph":
      return <p>{inner}</p>;
    case "heading":
      return <h3>{inner}</h3>;
    case "blockquote":
      return <blockquote>{inner}</blockquote>;
    case "strong":
      return <strong>{inner}</strong>;
    case "em":
      return <em>{inner}</em>;
    case "codespan":
      return <code>{inline(token.text)}</code>;
    case "code":
      return <pre>{inline(token.text)}</pre>;
    case "list": {
      const items = token.items.map((item, at) => <li key={at}>{render(item.tokens, inline)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return (
        <div className="scroller" tabIndex={0}>
          <table className="grid">
            <tbody>
              {[token.header, ...token.rows].map((row, at) => (
                <tr key={at}>
                  {row.map(({ header, tokens }, column) => {
                    const Tag = header ? "th" : "td";
                    return <Tag key={column}>{render(tokens, inline)}</Tag>;
                  })}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      );
    case "link":
    case "image":
    case "text":
    case "escape":
      return inner || inline(token.text);
    default:
      return inline(token.raw);
  }
}
