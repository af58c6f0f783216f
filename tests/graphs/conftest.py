import numpy as np
import pytest

from sktensorcomp import SVOVectorizer

N_ENTITIES, N_GROUPS = 60, 6


@pytest.fixture(scope="session")
def planted():
    """Give training and held-out facts of ids, in which only an id's group matters.

    P1 and P2 lead to the next group, P3 is their converse, and P4 and P5 go further.
    """
    rng, steps = (
        np.random.default_rng(0),
        {"P1": 1, "P2": 1, "P3": -1, "P4": 2, "P5": 3},
    )
    facts = [
        (f"Q{s}", verb, f"Q{o}")
        for verb, step in steps.items()
        for s, o in np.ndindex(N_ENTITIES, N_ENTITIES)
        if (s + step - o) % N_GROUPS == 0
    ]
    facts = [facts[i] for i in rng.permutation(len(facts))]
    return facts[:1500], facts[1500:]


@pytest.fixture(scope="session")
def adapted(planted):
    return SVOVectorizer(adapt=True).set_params(adapt__max_iter=30).fit(planted[0])
