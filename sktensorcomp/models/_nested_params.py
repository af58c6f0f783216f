"""Nested parameters of steps that are left to a default."""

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
                step, earlier = implied.get(name, (None, {}))
                implied[name] = self._imply(name, step, earlier, own), earlier | own
                setattr(self, name, implied[name][0])
            elif own:
                setattr(self, name, self._step(name))
                super().set_params(**{prefix + key: own[key] for key in own})
        self.__dict__.pop("_implied", None)
        self.__dict__.update({"_implied": implied} if implied else {})
        return super().set_params(**nested)

    def __sklearn_clone__(self) -> Self:
        new = super().__sklearn_clone__()
        if implied := self._implied_steps():
            steps = {n: (getattr(new, n), own) for n, (_, own) in implied.items()}
            vars(new).update(_implied=steps)
        return new

    def _implied_steps(self) -> dict[str, tuple[Any, dict[str, Any]]]:
        """The steps that nested parameters made explicit, and those parameters."""
        implied = vars(self).get("_implied", {}).items()
        return {name: kept for name, kept in implied if getattr(self, name) is kept[0]}

    def _imply(
        self, name: str, step: Any, earlier: dict[str, Any], own: dict[str, Any]
    ) -> Any:
        """The first default that takes all the settings; ``step`` if it is one such."""
        defaults = [d for d in self._defaults(name) if hasattr(d, "set_params")]
        for default in defaults:
            try:
                default.set_params(**earlier).set_params(**own)
            except ValueError:
                continue
            same = step is not None and _outline(step) == _outline(default)
            return step.set_params(**own) if same else default
        return (defaults[0] if step is None else step).set_params(**own)


def _outline(step: Any) -> tuple[Any, ...]:
    params = step.get_params()
    return type(step), params.keys(), params.get("method")
