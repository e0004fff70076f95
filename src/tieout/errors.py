"""Errors that a user can act on. Anything else that is raised is a bug of ours."""


class TieoutError(Exception):
    """The message names the cause and the next move, and is safe to show."""


class ConfigError(TieoutError):
    """A setting or tieout.yaml needs changing."""


class LimitExceeded(TieoutError):
    """An input is larger than a stated limit."""


class QueryError(TieoutError):
    """A query could not be compiled or run."""


class QueryRefused(QueryError):
    """The guard does not allow this SQL."""


class QueryStopped(QueryError):
    """A query was ended at its deadline or memory cap, or was cancelled."""


class NotDefinedThen(QueryError):
    """A metric that holds only on the as-of date was asked for at another."""


class DataInDoubt(QueryError):
    """The result would depend on a file that is unreadable, or that could be read in two ways."""
