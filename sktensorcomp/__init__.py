"""Features for (subject, verb, object) phrases by tensor composition."""

import lazy_loader

from . import _migrations  # which lets pickle find the modules that have moved

__version__ = "0.3.0"

# The names in __init__.pyi load on first use, so `--help` needs no numeric stack.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
