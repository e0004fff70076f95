"""Check a label, a to-do or a clarifying question, where a gap does less harm than withholding the whole."""

import re
from contextlib import suppress

from tieout.steps.claims.checking import ModelCheck
from tieout.steps.figures import FIGURE
from tieout.steps.tieout_check import QUOTED, DoesNotTieOut, Grounds

_PROPOSAL = re.compile(r"\d{1,3}(-\w+)?|(19|20)\d\d|Q[1-4]( \d{4})?|H[12]")


def censored(text: str, grounds: Grounds) -> str:
    """A small count or a period may be only proposed, and so stays unless it is asserted.

    >>> censored('Top 10 in 2024, or "over" $250? There are 7.', Grounds(""))
    'Top 10 in 2024, or over …? There are ….'
    """
    text = QUOTED.sub(lambda quote: quote[1] or quote[2], text)
    check = ModelCheck(text, grounds)

    def kept(claim: re.Match[str]) -> str:
        with suppress(DoesNotTieOut):
            check.origin(claim)
            return claim[0]
        return claim[0] if _PROPOSAL.fullmatch(claim[0]) and not check.is_asserted(claim) else "…"

    return FIGURE.sub(kept, text)
