"""Saying which words were not found."""

import warnings

from .._utils import check_option

_MAX_LISTED = 10


def check_handle_unknown(handle_unknown: str) -> None:
    """Refuse a policy that does not exist."""
    check_option(handle_unknown, "handle_unknown", ("warn", "ignore", "error"))


def report_unknown(
    words: set[str],
    handle_unknown: str,
    consequence: str = "The mean vector or matrix stands in for each",
) -> None:
    """Warn or raise, once for all the words."""
    if not words or handle_unknown == "ignore":
        return
    listed = ", ".join(sorted(words)[:_MAX_LISTED]) + ", ..." * (
        len(words) > _MAX_LISTED
    )
    found = f"{len(words):,} unknown word{'s' * (len(words) > 1)}: {listed}."
    if handle_unknown == "error":
        raise ValueError(
            f"{found} Use a corpus that has them, or set handle_unknown to 'warn' or "
            "'ignore'."
        )
    warnings.warn(
        f"{found} {consequence}; handle_unknown='ignore' silences this.",
        UserWarning,
        stacklevel=2,
    )
