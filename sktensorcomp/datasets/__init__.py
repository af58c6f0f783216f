"""Load corpora and human judgements."""

from .._utils import publish
from ._fetch import fetch_gs2011, fetch_ks2013, fetch_ks2014
from ._judgements import (
    RatedPairs,
    load_contrasts,
    load_judgements,
    load_labelled_pairs,
    load_labelled_phrases,
    load_rated_phrases,
    rated_pairs,
)
from ._synthetic import make_corpus
from ._wikipedia import load_wikipedia
from ._wordnet import load_wordnet, read_synsets

__all__ = [
    "fetch_gs2011",
    "fetch_ks2013",
    "fetch_ks2014",
    "load_contrasts",
    "load_judgements",
    "load_labelled_pairs",
    "load_labelled_phrases",
    "load_rated_phrases",
    "load_wikipedia",
    "load_wordnet",
    "make_corpus",
]

publish(globals(), own_names=True)
