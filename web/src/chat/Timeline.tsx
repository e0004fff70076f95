import { Check, ChevronRight, Circle, CircleDot, X } from "lucide-react";
import { useState } from "react";
import type { Event } from "../api/types";
import { duration, t } from "../text";
import { Code } from "../ui/Code";
import { Spinner } from "../ui/states";
import { type Call, callsIn, latestPlan, TOOL_NAMES } from "./calls";
import "./timeline.css";

const STATE_NAMES = { planned: "Planned", running: "Running", done: "Done", failed: "Failed" } as const;
const TODO_STATES = { pending: "planned", in_progress: "running", done: "done" } as const;

/** The plan, tools and subagents of a turn: live while it runs, and its trace afterwards. */
export function Timeline({ events, live = false }: { events: readonly Event[]; live?: boolean }) {
  // While it runs, the model's finished requests would crowd out the work that they led to.
  const calls = callsIn(events).filter((call) => !(live && call.tool === "model" && call.state === "done"));
  const todos = latestPlan(events)?.todos ?? [];
  const ids = new Set(calls.map((call) => call.id));
  if (!calls.length && !todos.length) return null;
  return (
    <div className="timeline">
      {todos.length > 0 && (
        <ol className="todos" aria-label={t("Plan")}>
          {todos.map((todo, at) => (
            <li key={at} className={todo.status}>
              <StateMark state={TODO_STATES[todo.status]} live={live} />
              {todo.text}
            </li>
          ))}
        </ol>
      )}
      <ol aria-label={t("Steps")}>
        {calls
          .filter((call) => !call.parent || !ids.has(call.parent))
          .map((call) => (
            <Step key={call.id} call={call} all={calls} live={live} />
          ))}
      </ol>
    </div>
  );
}

function StateMark({ state, live }: { state: Call["state"]; live: boolean }) {
  const Icon = { planned: Circle, running: live ? Spinner : CircleDot, done: Check, failed: X }[state];
  return (
    <span className={`state ${state}`} role="img" aria-label={t(STATE_NAMES[state])}>
      <Icon />
    </span>
  );
}

function Step({ call, all, live }: { call: Call; all: Call[]; live: boolean }) {
  const [open, setOpen] = useState(false);
  const inner = all.filter((each) => each.parent === call.id);
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <StateMark state={call.state} live={live} />
          <span className="tool">{t(TOOL_NAMES[call.tool])}</span>
          <span className="label">{call.label}</span>
          {call.elapsedMs !== undefined && <span className="elapsed">{duration(call.elapsedMs)}</span>}
          <ChevronRight className="chevron" />
        </summary>
        {open && (
          <div className="step-detail">
            {call.error && <p className="error-text">{call.error}</p>}
            <Payload title={t(call.tool === "model" ? "Sent to the model" : "Input")} values={call.input} />
            <Payload title={t("Output")} values={call.output} />
          </div>
        )}
      </details>
      {inner.length > 0 && (
        <ol>
          {inner.map((each) => (
            <Step key={each.id} call={each} all={all} live={live} />
          ))}
        </ol>
      )}
    </li>
  );
}

function Payload({ title, values = {} }: { title: string; values?: Record<string, unknown> }) {
  const { sql, ...rest } = values;
  if (!sql && !Object.keys(rest).length) return null;
  return (
    <>
      <p className="eyebrow">{title}</p>
      {typeof sql === "string" && sql && <Code text={sql} sql />}
      {Object.keys(rest).length > 0 && <Code text={JSON.stringify(rest, null, 2)} />}
    </>
  );
}
