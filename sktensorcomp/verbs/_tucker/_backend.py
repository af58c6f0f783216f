"""TensorLy on NumPy arrays, whichever backend the user has set."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import tensorly


def on_numpy(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call one of TensorLy's functions.

    A thread that sets its own backend never follows the global one again, and
    ``backend_context`` does just that. So only a throwaway thread sets one.
    """
    if tensorly.get_backend() == "numpy":
        return function(*args, **kwargs)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(tensorly.set_backend, "numpy", local_threadsafe=True).result()
        return thread.submit(function, *args, **kwargs).result()
