"""The verbs' roles and tensor, from the clauses and the word vectors."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sktensorcomp._utils import quantized, unit_rows
from sktensorcomp.core import ARGUMENTS, Phrases, cooccurrences
from sktensorcomp.verbs import (
    CompactRoles,
    by_their_verbs,
    fit_tensor,
    nearest_nouns,
    smoothed_ppmi,
)

from .words import is_name

N_AXES, _WHITENING = 152, 0.33
N_NEIGHBORS, _SHARPNESS, _PRIOR = 50, 2, 0.1
_TELLING_PPMI = 1.5  # below this, a pair that was seen once is not worth its room


def filler_vectors(
    clauses: Phrases, counts: np.ndarray, n_axes: int = N_AXES
) -> np.ndarray:
    """Each noun by its contexts, its verbs and its word vector, partly whitened."""
    table = clauses.word_table
    by_role = [cooccurrences(clauses, slot, "verb", np.float32) for slot in ARGUMENTS]
    roles = sparse.hstack(by_role, format="csr")
    by_verbs = by_their_verbs(roles, random_state=0)
    views = np.hstack([counts, by_verbs, unit_rows(table.noun_rows.copy())])
    weights = np.sqrt(roles.sum(axis=1) + 1) * ~_names(clauses)
    weights /= weights.sum()
    views -= weights @ views
    variances, axes = np.linalg.eigh((views.T * weights) @ views)
    return unit_rows(views @ (axes / variances**_WHITENING)[:, ::-1][:, :n_axes])


def verb_model(clauses: Phrases, fillers: np.ndarray) -> CompactRoles:
    """Learn from the common nouns alone, since names would take over the axes."""
    table, names = clauses.word_table, np.append(_names(clauses), False)
    codes = {
        s: np.where(names[clauses.codes[s]], -1, clauses.codes[s]) for s in ARGUMENTS
    }
    clauses = replace(clauses, codes=clauses.codes | codes)
    clauses = clauses[np.maximum(*codes.values()) >= 0]
    arrays = fit_tensor(clauses, unit_rows(table.noun_rows.copy()), fillers, None)

    by_role = [cooccurrences(clauses, "verb", slot, np.float32) for slot in ARGUMENTS]
    ppmi, counts = (
        sparse.vstack(list(map(smoothed_ppmi, by_role))),
        sparse.vstack(by_role),
    )
    rows = np.arange(counts.shape[0]).repeat(np.diff(arrays["pair_starts"]))
    ppmi, counts = (each.tocsr()[rows, arrays["pair_nouns"]] for each in (ppmi, counts))
    common = fillers[: np.count_nonzero(~names[:-1])]
    attested = np.unique(arrays["pair_nouns"])
    neighbors, cosines = nearest_nouns(common, attested, N_NEIGHBORS, None, False)
    arrays |= {
        "fillers": fillers,
        "closeness": np.maximum(cosines, 0) ** _SHARPNESS,
        "pair_weights": np.sqrt(ppmi) * np.log1p(counts),
    }
    kept = (counts > 1) | (ppmi >= _TELLING_PPMI)
    for name in ("pair_nouns", "pair_logs", "pair_weights"):
        arrays[name] = arrays[name][kept]
    arrays["pair_starts"] = np.append(0, kept.cumsum())[arrays["pair_starts"]]
    large = "fillers", "slopes", "centres", "cores", "closeness", "pair_logs"
    arrays |= {name: quantized(arrays[name]) for name in (*large, "pair_weights")}
    arrays |= {
        "neighbors": neighbors.astype(np.uint16),
        "pair_nouns": arrays["pair_nouns"].astype(np.uint16),
        "pair_starts": arrays["pair_starts"].astype(np.int32),
        "prior": np.float32(_PRIOR),
    }
    return CompactRoles(clauses.verbs, table.n_columns, **arrays)


def _names(phrases: Phrases) -> np.ndarray:
    return np.array(list(map(is_name, phrases.nouns)))
