"""Nested parameters of steps that are left to a default."""

from contextlib import suppress
from typing import Any, Self

from sklearn.base import BaseEstimator


class DefaultSteps(BaseEstimator):
    """Lets ``step__name`` be set while ``step`` is None.

    The default then becomes explicit, but goes on following the other parameters, so
    the order of ``set_params`` calls does not matter.
    """

    _step_names: tuple[str, ...]

    def _defaults(self, name: str) -> list[Any]:
        """New steps that could stand for None, the most fitting first."""
        raise NotImplementedError

    def _step(self, name: str) -> Any:
        value = getattr(self, name)
        return self._defaults(name)[0] if value is None else value

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; if ``deep``, those of the default steps too."""
        params = super().get_params(deep)
        for name in self._step_names if deep else ():
            if hasattr(step := self._step(name), "get_params"):
                nested = step.get_params().items()
                params.update({f"{name}__{key}": value for key, value in nested})
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A nested one also reaches a step that is left to default."""
        nested = {key: params.pop(key) for key in list(params) if "__" in key}
        implied = {n: s for n, s in self._implied_steps().items() if n not in params}
        super().set_params(**params)
        for name in self._step_names:
            prefix = f"{name}__"
            keys = [key for key in nested if key.startswith(prefix)]
            own = {key.removeprefix(prefix): nested.pop(key) for key in keys}
            if name in implied or (own and getattr(self, name) is None):
                implied[name] = implied.get(name, {}) | own
                setattr(self, name, self._imply(name, implied[name], own))
            elif own:
                setattr(self, name, self._step(name))
                super().set_params(**{prefix + key: own[key] for key in own})
        _note_implied(self, implied)
        return super().set_params(**nested)

    def __sklearn_clone__(self) -> Self:
        new = super().__sklearn_clone__()
        _note_implied(new, self._implied_steps())
        return new

    def _implied_steps(self) -> dict[str, dict[str, Any]]:
        """The parameters that made steps explicit, unless those were edited since."""
        return {
            name: params
            for name, (outline, params) in vars(self).get("_implied", {}).items()
            if _outline(getattr(self, name)) == outline
        }

    def _imply(self, name: str, params: dict[str, Any], new: dict[str, Any]) -> Any:
        """The first default that takes all the parameters."""
        defaults = [d for d in self._defaults(name) if hasattr(d, "set_params")]
        for default in defaults:
            with suppress(ValueError):
                return default.set_params(**params)
        step = getattr(self, name)
        return (defaults[0] if step is None else step).set_params(**new)


def _note_implied(model: DefaultSteps, implied: dict[str, dict[str, Any]]) -> None:
    notes = {n: (_outline(getattr(model, n)), own) for n, own in implied.items()}
    model.__dict__.pop("_implied", None)
    model.__dict__.update({"_implied": notes} if notes else {})


def _outline(step: Any) -> str:
    return repr((type(step), hasattr(step, "get_params") and step.get_params()))
