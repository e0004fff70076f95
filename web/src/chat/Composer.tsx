import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { useCompletions } from "../api/workspace";
import type { Completion } from "../api/types";
import { t } from "../text";
import { IconButton } from "../ui/Button";
import { usePaused } from "../ui/paused";
import { focusQuestion, QUESTION_ID } from "./turns";

const MAX_QUESTION_CHARS = 2000;
const KINDS = { table: "Table", column: "Column", metric: "Metric", rule: "Rule", value: "Value" } as const;

type Props = { placeholder: string; onAsk: (question: string) => void; onStop?: () => void };

export function Composer({ placeholder, onAsk, onStop }: Props) {
  const id = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState("");
  /** The text before the caret, while completions are wanted. */
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(-1);
  const completions = useCompletions(usePaused(typed)).data;
  const options = completions ? stillFitting(typed, completions) : [];

  useEffect(() => {
    focusQuestion();
    const onKey = (event: globalThis.KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).closest("input, textarea, select")) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  function accept({ text: words, replaces }: Completion) {
    const box = field.current;
    if (!box) return;
    box.setRangeText(`${words} `, typed.length - replaces, typed.length, "end");
    setText(box.value);
    setTyped("");
  }

  function submit() {
    if (onStop || !text.trim()) return;
    onAsk(text.trim());
    setText("");
    setTyped("");
  }

  function onKey(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.shiftKey) return;
    const chosen = options[event.key === "Tab" ? Math.max(active, 0) : active];
    if (chosen && (event.key === "Tab" || event.key === "Enter")) accept(chosen);
    else if (event.key === "Enter") submit();
    else if (!options.length) return event.key === "Escape" ? onStop?.() : undefined;
    else if (event.key === "Escape") setTyped("");
    else if (event.key === "ArrowDown") setActive((active + 1) % options.length);
    else if (event.key === "ArrowUp") setActive((active < 1 ? options.length : active) - 1);
    else return;
    event.preventDefault();
  }

  return (
    <div className="composer column">
      <div className="field">
        {options.length > 0 && (
          <div className="completions card" onMouseDown={(event) => event.preventDefault()}>
            <ul role="listbox" id={id} aria-label={t("Completions")}>
              {options.map((option, at) => (
                <li
                  key={at}
                  id={`${id}${at}`}
                  role="option"
                  aria-selected={at === active}
                  onClick={() => accept(option)}
                >
                  <span>{option.text}</span>
                  <span className="muted">{[t(KINDS[option.kind]), option.detail].filter(Boolean).join(" · ")}</span>
                </li>
              ))}
            </ul>
            <p className="muted">{t("Tab completes, Enter asks")}</p>
          </div>
        )}
        <textarea
          ref={field}
          id={QUESTION_ID}
          rows={1}
          value={text}
          maxLength={MAX_QUESTION_CHARS}
          placeholder={placeholder}
          enterKeyHint="send"
          aria-label={t("Question")}
          aria-autocomplete="list"
          aria-controls={options.length ? id : undefined}
          aria-activedescendant={options[active] && `${id}${active}`}
          onChange={({ target }) => {
            setText(target.value);
            setTyped(target.value.slice(0, target.selectionStart));
            setActive(-1);
          }}
          onBlur={() => setTyped("")}
          onKeyDown={onKey}
        />
        {onStop ? (
          <IconButton look="outline" icon={Square} label={t("Stop")} onClick={onStop} />
        ) : (
          <IconButton look="primary" icon={ArrowUp} label={t("Ask")} disabled={!text.trim()} onClick={submit} />
        )}
      </div>
    </div>
  );
}

/** Completions found for earlier text stay while the letters typed since still fit them. */
function stillFitting(typed: string, { q, found }: { q: string; found: Completion[] }): Completion[] {
  if (!typed || !typed.startsWith(q)) return [];
  return found
    .map((each) => ({ ...each, replaces: each.replaces + typed.length - q.length }))
    .filter(({ text, replaces }) => q === typed || text.toLowerCase().includes(typed.slice(-replaces).toLowerCase()));
}
