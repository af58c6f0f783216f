"""Progress bars on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(
    description: str, total: float | None, verbose: bool | int
) -> Iterator[Callable[[float], None]]:
    """Yield ``advance(n)``, which moves a bar if ``verbose`` is set."""
    if not verbose:
        yield lambda n: None
        return

    from rich import progress as bars
    from rich.console import Console

    # In a notebook rich would need ipywidgets, so draw as on a terminal instead.
    in_notebook = Console().is_jupyter
    console = Console(
        stderr=True, force_jupyter=False, force_terminal=in_notebook or None
    )
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        redirect_stdout=False,
    ) as display:
        task = display.add_task(description, total=total)
        yield lambda n: display.advance(task, n)
        display.update(task, total=1, completed=1)  # a solver may converge early
