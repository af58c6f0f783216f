"""The built-in compositions, and the step that applies them."""

from .._utils import publish
from ._composer import FORMULAS, SVOComposer
from ._facts import predicate_axes

publish(globals())
