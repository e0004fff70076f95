"""Replies that come from the documents: a quotation, or the closest passages offered as no more than that."""

from tieout.answering.reply import LINE, PARAGRAPH, Reply
from tieout.answering.wording import place
from tieout.documents import DocumentProblem, Findings
from tieout.semantic.model import Rule

_CLOSEST = 3
_NAMED_PROBLEMS = 3
_READING = "A question about the documents, answered by quoting them."


def quotation(findings: Findings, problems: list[DocumentProblem]) -> Reply:
    reply = Reply("answered" if findings.covered else "declined", reading=_READING)
    add_findings(reply, findings)
    if problems:
        named = [f"{each.source} {each.cause.rstrip('.')}." for each in problems[:_NAMED_PROBLEMS]]
        named += ["`tieout check` lists the rest."] if len(problems) > _NAMED_PROBLEMS else []
        reply.notice(f"Not everything could be searched: {' '.join(named)}", PARAGRAPH)
    return reply


def add_findings(reply: Reply, findings: Findings, subject: str = "that") -> None:
    if findings.covered and findings.quotation:
        reply.cite(*findings.citations)
        reply.quote(findings.quotation.snippet, findings.citations[0], where=findings.quotation)
        return
    reply.notice(f"The documents do not seem to cover {subject}.", PARAGRAPH)
    if closest := findings.citations[:_CLOSEST]:
        reply.cite(*closest)
        reply.notice("These passages are the closest, and may not answer it:")
        reply.sentences += [f"{LINE}- {where}" for where in dict.fromkeys(map(place, closest))]


def mention_passage(reply: Reply, findings: Findings) -> None:
    reply.cite(findings.citations[0])
    reply.notice(f"If you meant the documents, the closest passage is in {place(findings.citations[0])}.", PARAGRAPH)


def no_rule_defined(findings: Findings, stated: list[Rule]) -> Reply:
    """A document's thresholds are never applied by guesswork. `stated` are the rules that the passage found holds."""
    reply = Reply("declined", reading="A request to apply a policy to the data.")
    reply.notice("No rule is defined for that, so I have not applied the policy to the data.")
    add_findings(reply, findings)
    if stated:
        return reply.notice(f'If you mean the rule "{stated[0].words}", ask for it by that name.', PARAGRAPH)
    advice = "To apply a policy, define it under `rules` in tieout.yaml; `tieout rules suggest` drafts one."
    return reply.notice(advice, PARAGRAPH)


def rule_not_applied(rule: Rule, reason: str) -> Reply:
    return Reply("declined").notice(
        f'I know the rule "{rule.words}", but could not apply it as asked. {reason}'.strip()
    )
