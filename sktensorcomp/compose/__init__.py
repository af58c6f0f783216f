"""The built-in compositions, and the step that applies them."""

from .._utils import publish
from ._codes import predicate_axes
from ._composer import FORMULAS, SVOComposer

publish(globals())
