"""Ask each case through the public API, leaving nothing in the workspace's threads or memory."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tieout.access import Principal
from tieout.answer import MAX_ROWS, Answer
from tieout.errors import TieoutError
from tieout.evaluation.cases import Case
from tieout.evaluation.judging import judge
from tieout.evaluation.results import Rows
from tieout.evaluation.runs import Outcome, Run
from tieout.events import ErrorEvent, FinalEvent, ToolEndEvent
from tieout.progress import Progress, unwatched
from tieout.workspace import Workspace

_TASK = "Asking the cases"


def evaluate(workspace: Workspace, cases: Sequence[Case], progress: Progress = unwatched) -> Run:
    """Taught words and verified or rejected plans apply, as they do for anyone. Unverified plans do not, so that
    one model is never scored on another's work."""
    started, outcomes = datetime.now(UTC), []
    with workspace.rehearsal() as rehearsal:
        # Finds a wrong tieout.yaml once, not in every case, and takes the start-up out of the first case's time.
        rehearsal.suggestions()
        for done, case in enumerate(cases):
            progress(_TASK, done, len(cases))
            if case.role:
                workspace.principal.require_whole("ask as another role")
            outcomes.append(
                _outcome(rehearsal.acting_for(Principal(case.user, case.role)) if case.role else rehearsal, case)
            )
        progress(_TASK, len(cases), len(cases))
    return Run(started_at=started, outcomes=outcomes)


def _outcome(workspace: Workspace, case: Case) -> Outcome:
    named = Outcome(id=case.name, question=case.question, verdict="failed", answerable=case.kind != "refuse")
    try:
        expected = _expected(workspace, case)
        thread = None
        for question in case.before:
            thread = _ask(workspace, question, thread)[0].thread_id
        answer, calls = _ask(workspace, case.question, thread)
    except TieoutError as error:
        return named.model_copy(update={"reason": str(error)})
    tools = list(dict.fromkeys(call.tool for call in calls if call.error is None))
    verdict, reason = judge(case, answer, expected, tools)
    requests = [call.output for call in calls if call.tool == "model"]
    return named.model_copy(
        update={
            "verdict": verdict,
            "reason": reason,
            **answer.model_dump(include={"status", "route", "text", "reading", "elapsed_ms"}),
            "sql": answer.tables[0].sql if answer.tables else "",
            "tools": tools,
            "retries": sum(bool(each.get("retry")) for each in requests),
            "input_tokens": sum(each.get("input_tokens") or 0 for each in requests),
            "output_tokens": sum(each.get("output_tokens") or 0 for each in requests),
        }
    )


def _expected(workspace: Workspace, case: Case) -> list[Rows]:
    if case.accept or not case.sql or case.kind == "refuse":
        # Suites that give their tables count a list as right with or without its repeats.
        return [*case.accept, *(list(dict.fromkeys(map(tuple, table))) for table in case.accept)]
    return [_reference(workspace, sql) for sql in (case.sql, *case.alt_sql)]


def _reference(workspace: Workspace, sql: str) -> Rows:
    try:
        reference = workspace.sql(sql)
    except TieoutError as error:
        raise TieoutError(f"Its reference SQL did not run: {error}") from None
    if reference.truncated:
        raise TieoutError(f"Its reference SQL gives over {MAX_ROWS:,} rows, which no answer shows. Ask for fewer.")
    return reference.rows


def _ask(workspace: Workspace, question: str, thread: str | None) -> tuple[Answer, list[ToolEndEvent]]:
    *events, last = workspace.stream(question, thread=thread)
    if not isinstance(last, FinalEvent):
        raise TieoutError(last.message if isinstance(last, ErrorEvent) else "It gave no answer.")
    if last.answer.route == "model":
        workspace.forget(last.answer.id)  # Or a later case could be answered from this one's plan.
    return last.answer, [event for event in events if isinstance(event, ToolEndEvent)]
