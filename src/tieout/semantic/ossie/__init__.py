"""The semantic model as Apache Ossie, the open format that dbt and warehouses exchange definitions in."""

from tieout.semantic.ossie.exporting import export_ossie
from tieout.semantic.ossie.importing import Imported, import_ossie

__all__ = ["Imported", "export_ossie", "import_ossie"]
