"""Nested parameters of steps that are left to their default."""

from typing import Any, Self

from sklearn.base import BaseEstimator


class DefaultSteps(BaseEstimator):
    """Shows and sets ``step__name`` for a step that is None or given by its name."""

    _step_names: tuple[str, ...]

    def _step(self, name: str) -> Any:
        """Return the step that ``fit`` uses for a parameter."""
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; if ``deep``, those of the default steps too."""
        params = super().get_params(deep)
        for name in self._step_names if deep else ():
            if hasattr(step := self._step(name), "get_params"):
                nested = step.get_params().items()
                params.update({f"{name}__{key}": value for key, value in nested})
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Changing a nested one makes a default step explicit."""
        super().set_params(**{key: params[key] for key in params if "__" not in key})
        nested = {key: params[key] for key in params if "__" in key}
        for name in self._step_names:
            keys = [key for key in nested if key.startswith(f"{name}__")]
            own = {key.partition("__")[2]: nested.pop(key) for key in keys}
            if own and not hasattr(step := self._step(name), "set_params"):
                raise ValueError(
                    f"Invalid parameter {keys[0]!r}: with the other parameters, {name} "
                    f"is {step!r}. Set {name} to an estimator as well."
                )
            if own and repr(step.get_params()) != repr(
                step.set_params(**own).get_params()
            ):
                setattr(self, name, step)
        return super().set_params(**nested)
