import { Copy } from "lucide-react";
import { t } from "../text";
import { IconButton } from "./Button";
import { toast } from "./overlays";

const KEYWORDS =
  "select|from|where|group|by|order|having|limit|with|as|on|join|left|right|full|inner|cross|and|or|not|in|is|null|" +
  "nulls|case|when|then|else|end|distinct|over|partition|filter|exists|between|like|union|all|asc|desc|qualify";
// Splitting on this gives plain text, then each group in turn.
const PIECES = new RegExp(`("[^"]*")|('[^']*'|\\b\\d[\\d.]*)|\\b(${KEYWORDS})\\b`, "i");
const CLASSES = [undefined, undefined, "literal", "keyword"];

async function copy(text: string) {
  try {
    await navigator.clipboard.writeText(text);
    toast(t("Copied."));
  } catch {
    toast(t("The browser did not allow copying. Select the text instead."));
  }
}

export function Code({ text, sql }: { text: string; sql?: boolean }) {
  const pieces = sql ? text.split(PIECES) : [text];
  return (
    <div className="code">
      <pre tabIndex={0} className={sql ? "sql" : undefined}>
        {pieces.map((piece, at) =>
          piece && CLASSES[at % 4] ? (
            <span key={at} className={CLASSES[at % 4]}>
              {piece}
            </span>
          ) : (
            piece
          ),
        )}
      </pre>
      <IconButton icon={Copy} label={t("Copy")} onClick={() => void copy(text)} />
    </div>
  );
}
