"""Sentence encoders, as peers and as a source of word vectors."""

from functools import cache
from pathlib import Path
from typing import Any

from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import FunctionTransformer


@cache
def load_encoder(name: str) -> SentenceTransformer:
    return SentenceTransformer(f"sentence-transformers/{name}", device="cpu")


@cache
def load_wordllama() -> Any:
    import wordllama

    # It looks for its own bundled tokenizer only under the cache's folder.
    folder = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load(cache_dir=folder, disable_download=True)


@cache
def load_model2vec() -> Any:
    """Distil all-MiniLM-L6-v2 into static vectors, with model2vec's own defaults."""
    from model2vec.distill import distill

    return distill("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def wordllama_encoder() -> FunctionTransformer:
    """The same as ``phrase_encoder``, by static vectors of tokens."""
    return FunctionTransformer(
        lambda X: load_wordllama().embed([" ".join(row) for row in X], norm=True)
    )


def phrase_encoder(name: str) -> FunctionTransformer:
    """A featurizer that encodes "subject verb object"."""
    return FunctionTransformer(
        lambda X: load_encoder(name).encode(
            [" ".join(row) for row in X], batch_size=256, normalize_embeddings=True
        )
    )
