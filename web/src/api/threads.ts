import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { api, body, cache, withLongIntegersQuoted } from "./client";
import type { Answer, Event, Thread } from "./types";

const at = (thread_id: string) => ({ params: { path: { thread_id } } });
const refreshList = () => cache.invalidateQueries({ queryKey: ["threads"] });

export function changeThread(id: string, change: (thread: Thread) => Partial<Thread>) {
  cache.setQueryData<Thread>(["thread", id], (thread) => thread && { ...thread, ...change(thread) });
}

export const useThreads = (q: string) =>
  useQuery({
    queryKey: ["threads", q],
    queryFn: () => body(api.GET("/api/threads", { params: { query: { q } } })),
    placeholderData: keepPreviousData,
  });

export const useThread = (id: string) =>
  useQuery({
    queryKey: ["thread", id],
    queryFn: () => body(api.GET("/api/threads/{thread_id}", at(id))),
    enabled: !!id,
  });

export const useRenameThread = (id: string) =>
  useMutation({
    mutationFn: (title: string) => body(api.PATCH("/api/threads/{thread_id}", { ...at(id), body: { title } })),
    onSuccess({ title }) {
      changeThread(id, () => ({ title }));
      return refreshList();
    },
  });

/** One thread, or with no id all of them. */
export const useDeleteThreads = () =>
  useMutation({
    mutationFn: async (id?: string) => {
      await (id ? body(api.DELETE("/api/threads/{thread_id}", at(id))) : body(api.DELETE("/api/threads")));
    },
    onSuccess(_, id) {
      cache.removeQueries({ queryKey: id ? ["thread", id] : ["thread"] });
      return refreshList();
    },
  });

export async function* streamAnswer(question: string, thread: string, byModel: boolean, signal: AbortSignal) {
  const stream = (await body(
    api.POST("/api/chat", {
      body: { question, thread_id: thread || null, route: byModel ? "model" : null },
      headers: { Accept: "text/event-stream" },
      parseAs: "stream",
      signal,
    }),
  )) as Response["body"];
  const messages = stream?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  while (messages) {
    const { value } = await messages.read().catch(() => ({ value: signal.throwIfAborted() }));
    if (!value) return;
    yield JSON.parse(withLongIntegersQuoted(value.data)) as Event;
  }
}

/** Add an answer that has just been streamed to what is cached, so that showing it needs no request. */
export function keepAnswer(answer: Answer, trace: Event[], startsThread: boolean) {
  const { thread_id: id, question: title } = answer;
  const now = new Date().toISOString();
  const empty: Thread = { id, title, created_at: now, updated_at: now, answers: [], verdicts: {} };
  if (startsThread) cache.setQueryData(["thread", id], empty);
  changeThread(id, ({ answers }) => ({ answers: [...answers.filter((each) => each.id !== answer.id), answer] }));
  cache.setQueryData(["trace", answer.id], trace);
  void refreshList();
}
