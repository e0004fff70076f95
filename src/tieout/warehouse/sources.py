"""The tables that the loaded files offer, before they are stacked and named."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from tieout.warehouse.loads import Load, Part
from tieout.warehouse.names import Naming, naming, snake_case

UPLOADS = "tieout-uploads"


@dataclass(frozen=True, eq=False)
class Source:
    file: str
    load: Load
    part: Part
    naming: Naming

    @property
    def origin(self) -> str:
        """What a stacked row remembers."""
        name = PurePosixPath(self.file).name.encode(errors="replace").decode()  # Not every name is valid Unicode.
        return (
            f"{name}: {self.part.label}" if self.part.label and sum(not p.suffix for p in self.load.parts) > 1 else name
        )


def sources_of(loads: Mapping[str, Load]) -> list[Source]:
    return [
        Source(
            file, load, part, naming(file, _name(file, load, part), in_database=load.is_database, schema=part.schema)
        )
        for file, load in loads.items()
        for part in load.parts
    ]


def stem_name(file: str) -> str:
    return snake_case(PurePosixPath(file).stem) or "data"


def _name(file: str, load: Load, part: Part) -> str:
    if load.is_database:
        return part.label.removeprefix(f"{part.schema}.") if part.schema else part.label
    several = len({other.label for other in load.parts}) + len(load.skipped) > 1
    pieces = (
        stem_name(file),
        snake_case(part.label) if several else "",
        str(part.position) if part.position > 1 else "",
        part.suffix,
    )
    return "_".join(filter(None, pieces))
