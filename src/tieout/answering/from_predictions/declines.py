"""Tell a question that needs a predictor nobody has trained from one that only sounds like it."""

from tieout.answering.from_predictions.aims import ENDS_A_CLAUSE
from tieout.answering.from_predictions.cues import Cue, is_in_a_name, kinds_of
from tieout.answering.from_predictions.mentions import Aim
from tieout.answering.from_predictions.predictors import Predictors, command
from tieout.answering.from_predictions.words import Words, phrases
from tieout.answering.wording import listed
from tieout.linking.meanings import Term
from tieout.semantic.model import SemanticModel
from tieout.semantic.naming import plural
from tieout.steps.predict_tables import short_name


def untrained(words: Words, cues: list[Cue], aim: Aim | None, predictors: Predictors) -> str | None:
    """What to say, or None if the question is for another planner."""
    if aim and _needs_a_predictor(words, cues, aim, predictors.snapshot.model):
        missing = f"there is no predictor of {short_name(aim.field)} for {plural(aim.entity.words)} to use"
        message = f"That needs a prediction, and {missing}. {predictors.remedy(aim.target)}"
    elif not aim and _plainly_asks(words, cues):
        message = (
            f"That needs a prediction, and I could not tell of which column. {command('TABLE.COLUMN')} trains one."
        )
    else:
        return None
    targets = predictors.targets()
    return f"{message} What can be predicted now: {listed(targets)}." if targets else message


def _plainly_asks(words: Words, cues: list[Cue]) -> bool:
    of_rows = bool(words.tables() or words.find({"who"}))
    likely_to = any(cue.word.startswith("likel") and words.at(cue.span.end) == "to" for cue in cues)
    return "predict" in kinds_of(cues) or (of_rows and likely_to)


def _needs_a_predictor(words: Words, cues: list[Cue], aim: Aim, model: SemanticModel) -> bool:
    """If so, the parser could only answer it wrongly, from what is recorded."""
    kinds = kinds_of(cues)
    if "predict" in kinds:
        return True
    if any(is_in_a_name(cue, model) for cue in cues if cue.kind != "hedge"):
        return False
    if kinds & {"risk", "suspect", "chance"}:
        return not _asks_for_a_rate(words)
    futures = [cue for cue in cues if cue.kind == "future"]
    if not futures or phrases("asking", "scheduled") & set(aim.field.words.split()) or aim.field.sql:
        return False
    if any(words.at(cue.span.end) in ("a", "an") for cue in futures):
        return True
    if all(cue.word in ("would", "could") for cue in futures):
        return False
    if aim.is_number:
        return bool(words.find({"how much"})) and aim.slot == ENDS_A_CLAUSE
    return aim.fit > 0 and (aim.slot > ENDS_A_CLAUSE or aim.field.role == "flag")


def _asks_for_a_rate(words: Words) -> bool:
    """As "which region is most likely to be late?" does."""
    nouns = {link.start for link in words.nouns()}
    groups = [link for link in words.links(Term) if link.role == "attribute" and not {link.start, link.end} & nouns]
    return any(words.at(link.start - 1) in ("which", "what", "by", "per") for link in groups)
