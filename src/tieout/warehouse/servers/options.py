"""The `sources:` section of tieout.yaml."""

from fnmatch import fnmatchcase
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, model_validator

Patterns = Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


class SourceOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)

    url: str = Field(repr=False)
    include: Patterns = ()
    exclude: Patterns = ()
    refresh_minutes: PositiveFloat | None = None

    @model_validator(mode="before")
    @classmethod
    def _url_alone_will_do(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    def wants(self, path: tuple[str, ...]) -> bool:
        """
        >>> options = SourceOptions(url="", include=["sales.*", "staff"], exclude=["*_old"])
        >>> [options.wants(path) for path in [("Sales", "a"), ("hr", "staff"), ("hr", "pay"), ("sales", "a_old")]]
        [True, True, False, False]
        """
        return (not self.include or _matches(path, self.include)) and not _matches(path, self.exclude)

    @property
    def names_schemas(self) -> bool:
        return any("." in pattern for pattern in self.include)


def _matches(path: tuple[str, ...], patterns: tuple[str, ...]) -> bool:
    """A pattern is held against as many of the last parts of the path as it has parts."""
    return any(fnmatchcase(".".join(path[-1 - each.count(".") :]).lower(), each.lower()) for each in patterns)
