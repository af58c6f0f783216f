"""The kinds of noun that fill one role, for people to read."""

import numpy as np

_N_GROUPS, _N_CANDIDATES = 16, 300


def group_fillers(
    ppmi: np.ndarray, fillers: np.ndarray, frequencies: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's share of the role, and every noun's loading on each group.

    A group forms around the noun near which the most weight is still unclaimed.
    """
    weights = ppmi.astype(float) ** 1.5  # alone, this would favour rare nouns
    weights *= 1 if frequencies is None else (frequencies + 1) ** 0.375
    weights /= weights.max() or 1
    top = np.argsort(-weights, kind="stable")[:_N_CANDIDATES]
    closeness = np.maximum(fillers @ fillers[top].T, 0)
    unclaimed, near = weights[top], closeness[top]
    centres, shares = [], []
    for _ in range(min(_N_GROUPS, len(top))):
        claims = near @ unclaimed * unclaimed**0.5
        centres.append(centre := claims.argmax())
        shares.append(near[centre] @ unclaimed)
        unclaimed *= np.maximum(1 - 2 * near[centre], 0)
    # The floors place nouns that are near no group, or that the role never had.
    loadings = closeness[:, centres].clip(0.1) ** 2 * (weights[:, None] + 1e-6)
    return np.array(shares), loadings
