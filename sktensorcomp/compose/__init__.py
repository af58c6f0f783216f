"""The built-in compositions, and the step that applies them."""

from .._utils import publish
from ._composer import SVOComposer
from ._formulas import FORMULAS
from ._marks import add_marks

publish(globals())
