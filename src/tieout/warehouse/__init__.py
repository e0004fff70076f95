"""Files as tables, and the guarded way to query them."""

from tieout.warehouse.options import FileOptions
from tieout.warehouse.warehouse import Warehouse

__all__ = ["FileOptions", "Warehouse"]
