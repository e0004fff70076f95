"""What every section of tieout.yaml is made of."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints


def _as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _as_mapping(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    return {} if value is None else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
Listed = BeforeValidator(_as_list)
Entries = BeforeValidator(_as_mapping)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def given(self) -> dict[str, Any]:
        """The keys that were written, with their values."""
        return {name: getattr(self, name) for name in self.model_fields_set}
