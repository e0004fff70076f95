/** Questions being answered. They run on while the reader looks at another page. */

import { navigate } from "wouter/use-browser-location";
import { keepAnswer, streamAnswer } from "../api/threads";
import type { Event } from "../api/types";
import { t } from "../text";
import { createStore } from "../ui/store";

export type Turn = {
  question: string;
  byModel: boolean;
  events: Event[];
  state: "running" | "stopped" | "failed";
  error?: string;
  control: AbortController;
};

/** The key of a turn whose thread does not exist yet. */
export const NEW_THREAD = "";
export const turns = createStore<ReadonlyMap<string, Turn>>(new Map());

function put(thread: string, turn: Turn | null) {
  const next = new Map(turns.get());
  if (turn) next.set(thread, turn);
  else next.delete(thread);
  turns.set(next);
}

export async function ask(thread: string, question: string, byModel = false) {
  if (turns.get().get(thread)?.state === "running") return;
  const control = new AbortController();
  const shown = () => turns.get().get(thread)?.control === control;
  let turn: Turn = { question, byModel, events: [], state: "running", control };
  const update = (change: Partial<Turn>) => {
    turn = { ...turn, ...change };
    if (shown()) put(thread, turn);
  };
  put(thread, turn);
  try {
    for await (const event of streamAnswer(question, thread, byModel, control.signal)) {
      if (event.type === "error") throw new Error(event.message);
      if (event.type === "final") {
        keepAnswer(event.answer, turn.events, !thread);
        if (!shown()) return;
        if (!thread && location.pathname === "/") navigate(`/t/${event.answer.thread_id}`);
        return put(thread, null);
      }
      update({ events: [...turn.events, event] });
    }
    throw new Error(t("The connection closed before the answer was complete."));
  } catch (error) {
    update(control.signal.aborted ? { state: "stopped" } : { state: "failed", error: (error as Error).message });
  }
}

/** Go to an empty page, and ask there if given a question. One still running there joins the list when it ends. */
export function startThread(question?: string) {
  put(NEW_THREAD, null);
  navigate("/");
  focusQuestion();
  if (question) void ask(NEW_THREAD, question);
}

export const QUESTION_ID = "question";

/** Not on a phone, where it would raise the keyboard. */
export function focusQuestion() {
  if (matchMedia("(hover: hover)").matches) document.getElementById(QUESTION_ID)?.focus();
}

export function forgetTurns() {
  turns.get().forEach((turn) => turn.control.abort());
  turns.set(new Map());
}
