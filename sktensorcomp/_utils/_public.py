"""Giving public objects their public path, which is what a pickle then names."""

import sys
from typing import Any


def publish(namespace: dict[str, Any], *, own_names: bool = False) -> None:
    """Call with a folder's ``globals()``; ``own_names`` if users import from it."""
    for name, value in namespace.items():
        if name in sys.modules["sktensorcomp"].__all__:
            value.__module__ = "sktensorcomp"
        elif own_names and name in namespace["__all__"]:
            value.__module__ = namespace["__name__"]
