"""The command that shows and clears the disk cache."""

from typing import Annotated

from typer import Option

from ._options import Json
from ._terminal import printable, show


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete the cached fits.")] = False,
    as_json: Json = False,
) -> None:
    """Show the folder and the size of the disk cache of fits."""
    from .._utils import cache_usage, clear_cache

    freed = clear_cache() if clear else 0
    folder, entries, size, bound = cache_usage()
    limit = f"of at most {bound / 1e6:,.0f} MB" if bound else "and the cache is off"
    lines = [
        printable(str(folder)),
        f"{entries:,} {'entry' if entries == 1 else 'entries'}, "
        f"{size / 1e6:,.1f} MB, {limit}",
        *[f"Freed {freed / 1e6:,.1f} MB"] * clear,
    ]
    result = {"folder": str(folder), "entries": entries, "bytes": size}
    show(result | {"max_bytes": bound, "freed_bytes": freed}, "\n".join(lines), as_json)
