"""Roles: from what tieout.yaml grants, to the limits on each table and the meaning that is left."""

from tieout.semantic.roles.grants import Grant, grant
from tieout.semantic.roles.meaning import limit_model, may_use_taught
from tieout.semantic.roles.rows import names_the_user

__all__ = ["Grant", "grant", "limit_model", "may_use_taught", "names_the_user"]
