"""Plans that answered a question before, and whether one of them answers this one. Answers are never cached."""

from tieout.memory.verdicts import Remembered, UnknownAnswer, Verdict

__all__ = ["Remembered", "UnknownAnswer", "Verdict"]
