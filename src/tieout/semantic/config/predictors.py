"""The `predictors:` section of tieout.yaml."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from tieout.semantic.config.sections import Entries, Section, Text, Texts


class PredictorConfig(Section):
    task: Literal["classification", "regression"] | None = None
    positive: Text | None = None
    """The class that a risk or a ranking is about when the question names none."""
    exclude: Texts = ()
    include: Texts = ()
    """Columns to learn from even if they are derived, or look like identifiers or leaks."""
    group_by: Text | None = None
    order_by: Text | None = None
    synonyms: Texts = ()

    @property
    def asked_for(self) -> tuple[str, ...]:
        """The columns that must be read, whatever they look like."""
        return (*self.include, *filter(None, (self.group_by, self.order_by)))

    def learns_like(self, other: Self) -> bool:
        """Whether training with either would give the same predictor."""
        return self.model_dump(exclude={"synonyms"}) == other.model_dump(exclude={"synonyms"})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.group_by and self.order_by:
            raise ValueError("folds are either grouped or in time order, so keep one of group_by and order_by")
        if both := sorted(set(self.exclude) & set(self.include)):
            raise ValueError(f"{both[0]} is under both exclude and include")
        return self


def _by_target(value: Any) -> Any:
    targets = [value] if isinstance(value, str) else value
    listed = isinstance(targets, list) and all(isinstance(each, str) for each in targets)
    return {target: {} for target in targets} if listed else value


Predictors = Annotated[dict[str, PredictorConfig], Entries, BeforeValidator(_by_target)]
"""By "table.column". A plain list of those will do."""
