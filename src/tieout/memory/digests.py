"""Short, stable stand-ins for values that are only ever compared. They are stored, so the method never changes."""

import hashlib
import json


def digest(value: object) -> str:
    """
    >>> digest(["a", 1])
    '2657442bb4a48d62f780ea60395ef2d2'
    """
    return hashlib.sha256(json.dumps(value, default=str, sort_keys=True).encode()).hexdigest()[:32]
