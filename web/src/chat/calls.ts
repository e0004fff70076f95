import type { Event, Tool } from "../api/types";
import type { Message } from "../text";

export type Call = {
  id: string;
  tool: Tool | "subagent";
  label: string;
  state: "planned" | "running" | "done" | "failed";
  parent?: string | null;
  input?: Record<string, unknown>;
  output?: Record<string, unknown>;
  error?: string | null;
  elapsedMs?: number;
};

export const TOOL_NAMES: Record<Call["tool"], Message> = {
  query: "Query",
  sql: "SQL",
  search: "Search",
  cite: "Citation",
  predict: "Prediction",
  explain: "Explanation",
  forecast: "Forecast",
  look_up: "Look-up",
  model: "Model",
  subagent: "Subagent",
};

export function latestPlan(events: readonly Event[]) {
  return events.findLast((event) => event.type === "plan");
}

/** The calls that have started, in order, then those that the latest plan still holds. */
export function callsIn(events: readonly Event[]): Call[] {
  const calls = new Map<string, Call>();
  for (const event of events) {
    if (!("call_id" in event)) continue;
    const id = event.call_id;
    const started = calls.get(id);
    if (event.type === "tool_start") calls.set(id, { ...event, id, state: "running" });
    else if (event.type === "subagent_start")
      calls.set(id, { id, tool: "subagent", label: event.task, state: "running" });
    else if (started) {
      const { output, error } = event.type === "tool_end" ? event : { output: undefined, error: null };
      calls.set(id, { ...started, output, error, elapsedMs: event.elapsed_ms, state: error ? "failed" : "done" });
    }
  }
  for (const { call_id: id, tool, label } of latestPlan(events)?.steps ?? []) {
    if (!calls.has(id)) calls.set(id, { id, tool, label, state: "planned" });
  }
  return [...calls.values()];
}
