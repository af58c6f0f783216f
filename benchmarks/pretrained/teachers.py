"""The teachers, with their answers kept in ``build/`` so that a build can resume."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..wikipedia import ROOT

_CHUNK, _BATCH = 4096, 256
_LONGEST = 16  # the distance in tokens up to which positions stay exact


def _kept(name: str, texts: Sequence[str], compute: Callable) -> np.ndarray:
    """Give a row for each text, and compute only those that no file has yet."""
    folder = Path(ROOT, "build/teachers", name)
    folder.mkdir(parents=True, exist_ok=True)
    done = [pl.read_parquet(path) for path in sorted(folder.glob("*.parquet"))]
    new = sorted(set(texts).difference(*(each["text"] for each in done)), key=len)
    for start in range(0, len(new), _CHUNK):
        some = new[start : start + _CHUNK]
        done.append(pl.DataFrame({"text": some, "row": compute(some)}))
        done[-1].write_parquet(folder / "partial")
        (folder / "partial").rename(folder / f"{len(done):04}.parquet")
        print(f"{name}: {start + len(some):,} of {len(new):,}", flush=True)
    asked = pl.DataFrame({"text": list(texts)})
    return asked.join(pl.concat(done), "text", maintain_order="left")["row"].to_numpy()


def _unpadded(tokens: list, run: Callable) -> np.ndarray:
    """Run a model on the positions of texts that have equally many tokens."""
    lengths = np.array(list(map(len, tokens)))
    groups = [np.flatnonzero(lengths == length) for length in np.unique(lengths)]
    return np.vstack(list(map(run, groups)))[np.argsort(np.concatenate(groups))]


class Encoder:
    """A sentence-transformers model in bfloat16. It ignores letter case."""

    def __init__(self, name: str) -> None:
        self.name = name

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return _kept(self.name, [text.lower() for text in texts], self._encode)

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(f"sentence-transformers/{self.name}")

    def _encode(self, texts: list[str]) -> np.ndarray:
        return _unpadded(
            self.tokenizer(texts)["input_ids"],
            lambda rows: self._model.encode(
                [texts[i] for i in rows], batch_size=_BATCH
            ),
        )

    @cached_property
    def _model(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(f"sentence-transformers/{self.name}").bfloat16()


class Deberta:
    """An NLI cross-encoder in bfloat16, cut down to short sentences."""

    def __init__(self, name: str) -> None:
        self.name = name

    def predict(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return _kept(self.name, list(map("\t".join, pairs)), self._predict)

    def _predict(self, texts: list[str]) -> np.ndarray:
        pairs = [text.split("\t") for text in texts]
        return _unpadded(
            self._model.tokenizer(*map(list, zip(*pairs, strict=True)))["input_ids"],
            lambda rows: self._model.predict([pairs[i] for i in rows], batch_size=64),
        )

    @cached_property
    def _model(self) -> Any:
        import torch
        from sentence_transformers import CrossEncoder

        # It attends to 512 relative positions however short the text, which takes
        # most of its time. The middle ones give the same answers.
        name, key = (
            f"cross-encoder/{self.name}",
            "deberta.encoder.rel_embeddings.weight",
        )
        weights = CrossEncoder(name).model.state_dict()
        weights[key] = weights[key][256 - 2 * _LONGEST : 256 + 2 * _LONGEST]
        model = CrossEncoder(
            name,
            config_kwargs={"position_buckets": 2 * _LONGEST},
            model_kwargs={"ignore_mismatched_sizes": True},
        )
        model.model.load_state_dict(weights)
        return model.to(torch.bfloat16)
