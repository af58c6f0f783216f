"""What two sentence encoders make of each word on its own."""

from pathlib import Path

import numpy as np
from joblib import Memory

from ..wikipedia import ROOT

# By name, the weight of each beside the counts. Both are under Apache-2.0.
TEACHERS = {"all-mpnet-base-v2": 0.7, "paraphrase-mpnet-base-v2": 1.0}
_memory = Memory(Path(ROOT, "build/teachers"), verbose=0)


@_memory.cache
def encode(name: str, texts: list[str]) -> np.ndarray:
    """A row for each text. This is most of the build's time, so it is kept."""
    from ..encoders import load_encoder

    encoder = load_encoder(name)
    lengths = np.array([len(ids) for ids in encoder.tokenizer(texts)["input_ids"]])
    rows = np.empty((len(texts), len(encoder.encode(texts[0]))), np.float16)
    for length in np.unique(lengths):  # so that no batch is padded
        same = np.flatnonzero(lengths == length)
        rows[same] = encoder.encode([texts[i] for i in same], batch_size=256)
    return rows


def encode_words(name: str, texts: list[str]) -> np.ndarray:
    """The same, once for all spellings, since the encoders ignore letter case."""
    distinct, rows = np.unique([text.lower() for text in texts], return_inverse=True)
    return encode(name, distinct.tolist())[rows].astype(np.float32)
