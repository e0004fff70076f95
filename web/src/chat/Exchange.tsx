import { ArrowRight, BadgeCheck, ChevronRight, CornerDownRight, Pin, Sparkles, ThumbsDown } from "lucide-react";
import { memo, useState } from "react";
import { AnswerView } from "../answer/AnswerView";
import { useJudge, useTrace } from "../api/answers";
import { usePin, usePins, useUnpin } from "../api/pins";
import { useSession } from "../api/session";
import type { Answer, Verdict } from "../api/types";
import { duration, t } from "../text";
import { Button } from "../ui/Button";
import { Contained, Loaded } from "../ui/states";
import { MAX_TITLE_CHARS } from "../ui/TitleField";
import { callsIn, TOOL_NAMES } from "./calls";
import { Timeline } from "./Timeline";
import { ask } from "./turns";

const FRAGMENT_WORDS = 4;
const ROUTES = {
  memory: ["Memory", "Planned as an earlier question was, and run again on today’s data."],
  parser: ["Parser", "Read without a language model."],
  model: ["Model", "Planned by the language model. Its figures were checked against the results."],
} as const;

type Props = { answer: Answer; verdict: Verdict; follows: boolean; latest: boolean };

/** A question and its recorded answer. Only the latest offers what to ask next. */
export const Exchange = memo(function Exchange({ answer, verdict, follows, latest }: Props) {
  const follow = (question: string) => void ask(answer.thread_id, question);
  const clarifies = answer.status === "clarify" && answer.suggestions.length > 0;
  const choices = clarifies && (
    <ul className="choices" aria-label={t("Choices")}>
      {answer.suggestions.map((choice) => (
        <li key={choice}>
          <button type="button" className="card" disabled={!latest} onClick={() => follow(choice)}>
            {choice}
            {latest && <ArrowRight />}
          </button>
        </li>
      ))}
    </ul>
  );
  return (
    <article className="exchange stack">
      <h2>{answer.question}</h2>
      <Contained>
        <AnswerView answer={answer} choices={choices} onRetry={latest ? () => follow(answer.question) : undefined} />
      </Contained>
      <Footer follows={follows} answer={answer} verdict={verdict} latest={latest} />
      {latest && !clarifies && answer.suggestions.length > 0 && (
        <ul className="follow-ups" aria-label={t("Ask next")}>
          {answer.suggestions.map((question) => (
            <li key={question}>
              <button type="button" onClick={() => follow(question)}>
                <CornerDownRight />
                {question}
              </button>
            </li>
          ))}
        </ul>
      )}
    </article>
  );
});

function Footer({ answer, verdict, follows, latest }: Props) {
  const [open, setOpen] = useState(false);
  const trace = useTrace(answer.id, open || latest);
  const session = useSession().data;
  const [route, meaning] = ROUTES[answer.route];
  const tools = new Set(callsIn(trace.data ?? []).map((call) => t(TOOL_NAMES[call.tool])));
  tools.delete(t(route));
  return (
    <>
      <footer className="answer-foot">
        <Button className="how" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="chevron" />
          <span className="unseen">{t("Trace")}: </span>
          {[t(route), [...tools].join(", "), duration(answer.elapsed_ms)].filter(Boolean).join(" · ")}
        </Button>
        <div className="actions">
          {latest && session?.model && answer.route !== "model" && (
            <Button icon={Sparkles} onClick={() => void ask(answer.thread_id, answer.question, true)}>
              {t("Ask the model instead")}
            </Button>
          )}
          {answer.status === "answered" && <Verdicts answer={answer} verdict={verdict} />}
          {answer.status === "answered" && <PinButton answer={answer} follows={follows} />}
        </div>
      </footer>
      {open && (
        <section className="card trace" aria-label={`${t("Trace")}: ${answer.question}`}>
          <p className="muted">{t(meaning)}</p>
          <Loaded query={trace}>{(events) => <Timeline events={events} />}</Loaded>
        </section>
      )}
    </>
  );
}

function Verdicts({ answer, verdict }: { answer: Answer; verdict: Verdict }) {
  const judge = useJudge(answer);
  const toggle = (to: Verdict) => ({
    "aria-pressed": verdict === to,
    onClick: () => judge.mutate(verdict === to ? null : to),
  });
  return (
    <>
      <Button icon={BadgeCheck} {...toggle("verified")}>
        {t(verdict === "verified" ? "Verified" : "Verify")}
      </Button>
      <Button icon={ThumbsDown} className="reject" {...toggle("rejected")}>
        {t(verdict === "rejected" ? "Rejected" : "Reject")}
      </Button>
    </>
  );
}

function PinButton({ answer, follows }: { answer: Answer; follows: boolean }) {
  // "Only 2024" would mean nothing on the board, so a short follow-up goes by its reading.
  const fragment = follows && answer.tables.length > 0 && answer.question.split(" ").length <= FRAGMENT_WORDS;
  const title = ((fragment && answer.reading.split(/[.;](?: |$)/)[0]) || answer.question).slice(0, MAX_TITLE_CHARS);
  const pinned = usePins().data?.find((pin) => pin.answer_id === answer.id);
  const pin = usePin();
  const unpin = useUnpin();
  return (
    <Button
      icon={Pin}
      aria-pressed={!!pinned}
      onClick={() => (pinned ? unpin.mutate(pinned.id) : pin.isPending || pin.mutate({ answer_id: answer.id, title }))}
    >
      {t(pinned ? "Pinned" : "Pin")}
    </Button>
  );
}
