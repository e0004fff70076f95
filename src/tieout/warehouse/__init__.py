"""Files and server databases as tables, and the guarded way to query them."""

from tieout.warehouse.options import FileOptions
from tieout.warehouse.servers.options import SourceOptions
from tieout.warehouse.warehouse import Warehouse

__all__ = ["FileOptions", "SourceOptions", "Warehouse"]
