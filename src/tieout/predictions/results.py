"""What training and predicting take and give. Their JSON is the same through every interface."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tieout.answer import MAX_ROWS, Cell
from tieout.errors import TieoutError

Task = Literal["classification", "regression"]
InputKind = Literal["number", "category", "flag", "date"]
Label = bool | int | float | str


class PredictionError(TieoutError):
    """A predictor cannot be trained, or cannot score what it was given."""


class NoPredictor(PredictionError):
    """The target is unknown, hidden from the principal, or has not been trained."""


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class InputSchema(_Value):
    """One thing that a described case may state."""

    name: str
    words: str
    kind: InputKind
    unit: str | None = None
    values: list[str] = []
    """A category's values."""
    low: float | str | None = None
    high: float | str | None = None
    """The range that it was trained on."""


class PredictorReport(_Value):
    target: str
    """TABLE.COLUMN"""
    task: Task
    classes: list[Label] = []
    positive: Label | None = None
    """The class that a probability is of, unless another is asked for."""
    learner: Literal["linear", "lightgbm"]
    metrics: dict[str, float]
    """Means over the folds; with several classes, macro one-vs-rest."""
    spread: dict[str, float]
    """Standard deviations over the folds."""
    baseline: dict[str, float]
    """The same metrics for always predicting the training rows' mean, or their class shares."""
    beats_baseline: bool
    compared: dict[str, float]
    """Each learner's best ROC-AUC or R2 when the choice was made."""
    validation: str
    features: list[str]
    excluded: dict[str, str]
    """Each column left out, and why."""
    importance: dict[str, float]
    """How far ROC-AUC or R2 falls on held-out rows when an input is shuffled, largest first."""
    inputs: list[InputSchema]
    notes: list[str] = []
    rows: int
    """How many it learnt from."""
    version: int
    trained_at: datetime
    fingerprint: str
    """Of the rows and columns that it learnt from."""
    stale: str | None = None
    """Why it should be trained again."""


class PredictRequest(_Value):
    """Give `key`, `where` or `case`; with none, every row is ranked. A `case` beside one row changes its inputs."""

    model_config = ConfigDict(extra="forbid")

    target: str = Field(description="The predicted column, as TABLE.COLUMN.")
    key: Label | dict[str, Label] | None = Field(None, description="One stored row's key, or {column: value}.")
    where: str | None = Field(None, description="A SQL condition on the table, choosing the rows to rank.")
    case: dict[str, Cell] | None = Field(None, description="{input: value} of a described case. Omit what is unknown.")
    top: int = Field(10, ge=1, le=MAX_ROWS, description="How many rows to return.")
    lowest: bool = Field(False, description="Rank the lowest predictions first.")
    outcome: Label | None = Field(None, description="The class whose probability is wanted.")

    @classmethod
    def checked(cls, **arguments: object) -> Self:
        """Raises PredictionError, where the constructor raises Pydantic's."""
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"][:1])
            raise PredictionError(f"{place}{first['msg'].removeprefix('Value error, ')}.") from None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if self.key is not None and self.where is not None:
            raise ValueError("give only one of key and where")
        return self


class Contribution(_Value):
    input: str
    value: Cell
    effect: float
    """How far it moves the prediction from a typical one, in the prediction's own unit."""


class Prediction(_Value):
    key: dict[str, Cell] = {}
    """Empty for a described case."""
    value: Label
    """The predicted number, or the likeliest class."""
    probability: float | None = None
    """Of the outcome asked about; with several classes and none asked about, of the likeliest."""
    probabilities: dict[str, float] = {}
    actual: Cell = None
    unchanged: float | None = None
    """For a stored row with some inputs changed, the probability or the number that it gets as it is stored."""
    out_of_fold: bool = False
    """The row was among those learnt from, and was scored by the fold's model that never saw it."""
    typical: float | None = None
    """What the contributions start from. Only the first hundred rows of a ranking have them."""
    contributions: list[Contribution] = []
    """The largest first. The last is "everything else", so that they add up to the prediction less `typical`."""


class Predictions(_Value):
    target: str
    outcome: Label | None = None
    predictions: list[Prediction]
    scored: int
    """How many rows were scored, of which `predictions` are the top."""
    mean: float | None = None
    total: float | None = None
    """Over all scored rows. A total of probabilities is an expected count."""
    missing: list[str] = []
    """Inputs that a described case did not give."""
    warnings: list[str] = []
