import { MessageSquareOff } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { refusedWith } from "../api/client";
import { useThread } from "../api/threads";
import { Page } from "../shell/Page";
import { t } from "../text";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/states";
import "./chat.css";
import { Composer } from "./Composer";
import { Exchange } from "./Exchange";
import { LiveTurn } from "./LiveTurn";
import { ask, NEW_THREAD, startThread, turns } from "./turns";
import { Welcome } from "./Welcome";

export function ChatPage({ id = NEW_THREAD }: { id?: string }) {
  const thread = useThread(id);
  const turn = turns.use().get(id);
  const list = useRef<HTMLDivElement>(null);
  const answers = thread.data?.answers ?? [];
  const exchanges = answers.length + (turn ? 1 : 0);

  useLayoutEffect(() => {
    list.current?.lastElementChild?.scrollIntoView();
  }, [id, exchanges]);

  if (refusedWith(404, thread.error)) {
    return (
      <Page title={t("Not found")}>
        <Empty icon={MessageSquareOff} title={t("There is no such thread")}>
          <p>{t("It was deleted, or it belongs to someone else.")}</p>
          <Button look="outline" onClick={() => startThread()}>
            {t("New question")}
          </Button>
        </Empty>
      </Page>
    );
  }
  const composer = (
    <Composer
      placeholder={t(id ? "Ask a follow-up" : "Ask about your data or documents")}
      onAsk={(question) => void ask(id, question)}
      onStop={turn?.state === "running" ? () => turn.control.abort() : undefined}
    />
  );
  return (
    <Page title={id ? (thread.data?.title ?? t("Loading…")) : t("New question")} scope={id} footer={composer}>
      {!id && !turn ? (
        <Welcome />
      ) : (
        <div className="column" ref={list}>
          {id && <Loaded query={thread}>{() => null}</Loaded>}
          {answers.map((answer, at) => (
            <Exchange
              key={answer.id}
              answer={answer}
              verdict={thread.data?.verdicts[answer.id] ?? null}
              follows={at > 0}
              latest={turn?.state !== "running" && at === answers.length - 1}
            />
          ))}
          {turn && <LiveTurn turn={turn} onRetry={() => void ask(id, turn.question, turn.byModel)} />}
        </div>
      )}
      <p className="unseen" aria-live="polite">
        {turn ? "" : answers.at(-1)?.text}
      </p>
    </Page>
  );
}
