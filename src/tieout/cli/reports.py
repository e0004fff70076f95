"""Show what `check`, `models` and `rules suggest` found."""

from typing import TYPE_CHECKING

from tieout.answer import Cell, Table
from tieout.answering.wording import counted, listed, place
from tieout.cli.tables import show_table
from tieout.cli.terminal import harmless, one_line, say

if TYPE_CHECKING:
    from tieout.agent.choices import ModelStatus
    from tieout.checking import Report, TableReport
    from tieout.semantic.drafting import RuleDraft

_STYLES = {"error": "red", "warning": "yellow"}


def show_report(report: "Report") -> None:
    if report.tables:
        columns = ["table", "from", "rows read", "kept", "set aside", "duplicates"]
        show_table(Table(columns=columns, rows=list(map(_row, report.tables)), sql=""))
        say()
    for table in report.tables:
        if table.set_aside and not table.stacked_into:
            reasons = ", ".join(f"{reason} ({count:,})" for reason, count in table.set_aside.items())
            say(one_line(f"Set aside from {table.name}: {reasons}."))
    for note in (note for table in report.tables if not table.stacked_into for note in table.notes):
        say(one_line(note))
    for problem in report.problems:
        say(f"{problem.severity}: {problem.message}", _STYLES[problem.severity])
    sizes = {"table": len(report.tables), "document": report.documents, "definition": report.definitions}
    sizes |= {"verified question": report.verified} if report.verified else {}
    severities = [problem.severity for problem in report.problems]
    found = [counted(severities.count(each), each) for each in _STYLES if each in severities]
    checked = listed([counted(count, noun) for noun, count in sizes.items()])
    say(f"Checked {checked}: {listed(found) or 'no problems'}.", "bold")


def show_drafts(drafts: "list[RuleDraft]") -> None:
    """As YAML, unwrapped, so that it can be pasted."""
    if not drafts:
        say("# No new rule was found: no other sentence of the documents has a threshold that fits a column.")
        return
    print("# Drafts. Check each against its quote, then paste those you want into tieout.yaml.\nrules:")
    for draft in drafts:
        about = f"{place(draft.citation)}; met by {counted(draft.matches, 'row')} of {draft.rule.table}"
        print(f"\n  # {one_line(about)}\n{harmless(draft.yaml).rstrip()}")


def show_models(models: "list[ModelStatus]") -> None:
    if not models:
        say("No language model is configured, so no question or data leaves this machine.")
        say("To use one, set TIEOUT_MODEL to provider:name, or to ollama:auto.", "dim")
    for each in models:
        if each.ready:
            picked = f" picks {each.model}" if each.setting.endswith(":auto") else ""
            privacy = "personal details are masked" if each.masked else "runs on this machine"
            say(one_line(f"{each.setting}{picked}: {each.tier} tier; {privacy}."), "bold")
        else:
            say(one_line(f"{each.setting} cannot be used."), "red")
        say(one_line(each.why), indent=2)


def _row(table: "TableReport") -> list[Cell]:
    if table.source:
        return [table.name, table.source + " (rows estimated)" * table.estimated, None, table.rows, None, None]
    source = table.files[0] if len(table.files) == 1 else counted(len(table.files), "file")
    return [table.name, source, table.rows_read, table.rows, sum(table.set_aside.values()), table.duplicate_rows]
