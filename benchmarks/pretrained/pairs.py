"""Train the networks that compare slots: ``python -m benchmarks.pretrained.pairs``."""

from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import torch
from torch import nn

from sktensorcomp import ABSENT, SVOVectorizer
from sktensorcomp._utils import number_distinct, packed, prefixed, quantized
from sktensorcomp.core import Vocabulary
from sktensorcomp.corpus import write_archive
from sktensorcomp.models import view_of
from sktensorcomp.pairs import Networks, Statements

from ..wikipedia import ROOT
from .argument_pairs import nouns
from .pair_labels import argument_labels, predicate_labels
from .teachers import Deberta

_BATCH, _LEARNING_RATE, _DECAY = 1024, 0.004, 0.1
_PREDICATE_EPOCHS, _ARGUMENT_EPOCHS = 5, 8
_HIDDEN, _CODE, _AXES, _MOST_WORDS, _NEVER_NEW = 512, 256, 64, 5000, 100
# The shares of rows without word vectors, as for another featurizer; without the whole
# predicate's vector; and without WordNet. Then the share of words that count as new.
_FOREIGN, _COMPOSED, _UNLISTED, _NEW_WORDS = 0.05, 0.2, 0.55, 0.3
_GUESS = 0.4  # the most that a guess may score, which is too little for a merge


def _layers(*sizes: int, dropout: float = 0.0) -> nn.Sequential:
    layers = []
    for shape in pairwise(sizes):
        layers += nn.ReLU(), nn.Dropout(dropout), nn.Linear(*shape)
    return nn.Sequential(*layers[2:])


def _arrays(name: str, layers: nn.Sequential) -> dict[str, np.ndarray]:
    return {
        f"{name}.{n}.{part}": array.detach().numpy().T.copy()
        for n, layer in enumerate(layers[::3])
        for part, array in (("weights", layer.weight), ("bias", layer.bias))
    }


def _tensor(*columns: np.ndarray) -> torch.Tensor:
    return torch.tensor(np.hstack(columns), dtype=torch.float32)


def _kept(n: int, share_dropped: float) -> torch.Tensor:
    return torch.rand(n, 1) >= share_dropped


def _train(modules: list[nn.Module], forward, n_rows: int, epochs: int) -> None:
    """Fit the logits that ``forward(rows)`` gives to those targets that are not NaN."""
    optimizer = torch.optim.AdamW(
        nn.ModuleList(modules).parameters(), weight_decay=_DECAY, fused=True
    )
    steps = epochs * -(-n_rows // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, steps, pct_start=0.05
    )
    for epoch in range(epochs):
        losses = []
        for rows in torch.randperm(n_rows).split(_BATCH):
            with torch.autocast("cpu", torch.bfloat16):
                logits, targets = forward(rows)
            known = ~targets.isnan()
            loss = nn.functional.binary_cross_entropy_with_logits(
                logits[known].float(), targets[known]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch + 1}: {np.mean(losses):.4f}", flush=True)


def _read(rows: list, arrays: dict) -> Statements:
    return Statements(view_of(SVOVectorizer().fit()).read(rows), Networks(arrays))


def train_predicates(labels: pl.DataFrame, arrays: dict) -> dict:
    """Fit the encoder of a predicate, and the network that compares two codes."""
    texts, rows = number_distinct([*labels["first"], *labels["second"]])
    read = _read([(ABSENT, text, ABSENT) for text in texts], arrays)
    rows, predicates = rows.reshape(2, -1), read.predicates
    crossed = labels["crossed"].to_numpy() ^ np.not_equal(*read.is_swapped[rows])
    asserted = ~read.is_denied[rows].any(axis=0)
    (a, b), crossed = read.verbs[rows[:, asserted]], crossed[asserted]
    targets = labels.select("forward", "opposed", "backward", again="opposed")
    targets = _tensor(targets.to_numpy()[asserted])
    scalars = [_tensor(*predicates.inputs(*ends, crossed)) for ends in ((a, b), (b, a))]

    totals = Counter(w for i in np.append(a, b).tolist() for w in predicates.words[i])
    known = Vocabulary(word for word, _ in totals.most_common(_MOST_WORDS))
    words = np.zeros((len(predicates.words), 6), int)
    for row, own in zip(words, predicates.words, strict=True):
        row[: len(own[:6])] = (known.ids(own[:6]) + 1).clip(0)
    words, inputs = torch.tensor(words), torch.tensor(predicates.parts)
    ends, crossed = torch.tensor(np.stack([a, b])), torch.tensor(crossed)

    word_layer = nn.EmbeddingBag(len(known) + 1, _HIDDEN, mode="sum", padding_idx=0)
    nn.init.zeros_(word_layer.weight)
    encoder = _layers(inputs[0].numel(), _HIDDEN, _CODE, dropout=0.1)
    head = _layers(3 * _CODE + scalars[0].shape[1], 256, 2, dropout=0.1)
    scale = inputs.shape[2] ** 0.5 / 2

    def forward(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        own, x = words[ends[:, rows].ravel()], inputs[ends[:, rows].ravel()]
        # A predicate that the table lacks has only its words, of which some are new.
        composed = ~_kept(len(x), _COMPOSED) & x[:, 2].any(dim=1, keepdim=True)
        x[:, 0] = torch.where(
            composed, nn.functional.normalize(x[:, 1] + x[:, 2]), x[:, 0]
        )
        own = own * ((torch.rand(own.shape) > _NEW_WORDS) | (own <= _NEVER_NEW))
        codes = encoder[1:](encoder[0](scale * x.flatten(1)) + word_layer(own))
        is_english, found = _kept(len(rows), _FOREIGN), []
        u, v = codes.reshape(2, len(rows), -1) * is_english
        for first, second, others in (u, v, scalars[0][rows]), (v, u, scalars[1][rows]):
            others[:, :9] *= is_english  # the cosines of their parts
            second = torch.where(
                crossed[rows, None], second.roll(_CODE // 2, 1), second
            )
            found.append(head(torch.hstack([first, second, first * second, others])))
        return torch.hstack(found), targets[rows]

    _train([word_layer, encoder, head], forward, len(targets), _PREDICATE_EPOCHS)
    found = _arrays("encoder", encoder) | _arrays("predicates", head)
    found["encoder.0.weights"] *= scale
    found["word_layer"] = word_layer.weight.detach().numpy()[1:]
    return found | {"predicate_words": known}


def list_nouns(arrays: dict) -> dict:
    """Give each of WordNet's nouns, in its standard form, its commonest sense."""
    wordnet = nouns()
    numbers = {key: i for i, key in enumerate(wordnet.synsets)}
    words = sorted({word for each in wordnet.words.values() for word in each})
    read = _read([(word, "be", ABSENT) for word in words], arrays)
    senses = {}
    # Where spellings share a form, the plainest counts: "glass", and not "glasses".
    for word, i in sorted(
        zip(words, read.subjects.tolist(), strict=True),
        key=lambda each: each[0].lower() != read.arguments.texts[each[1]],
    ):
        text = read.arguments.texts[i]
        if text[2:] or (text[1:] and word.isupper()):  # "he" is no helium
            senses.setdefault(text, numbers[wordnet.senses_of(word)[0]])
    return {
        "nouns": Vocabulary(senses),
        "senses": np.array([*senses.values()], np.int32),
    }


def train_arguments(labels: pl.DataFrame, arrays: dict) -> dict:
    """Fit the network that compares two arguments."""
    rng = np.random.default_rng(0)
    is_lower = rng.random(len(labels)) < 0.45  # as some extractors write all
    texts, rows = number_distinct(
        text.lower() if lower else text
        for column in ("first", "second")
        for text, lower in zip(labels[column], is_lower, strict=True)
    )
    read = _read([(text, "be", ABSENT) for text in texts], arrays)
    (a, b), arguments = read.subjects[rows.reshape(2, -1)], read.arguments
    keys = number_distinct(arguments.keys)[1]
    differ = keys[a] != keys[b]
    a, b = np.append(a[differ], b[differ]), np.append(b[differ], a[differ])
    targets = _tensor(labels.select("forward", "backward").to_numpy()[differ].T.ravel())
    is_guess = torch.tensor(np.tile(labels["guess"].to_numpy()[differ], 2))
    parts, similarity, spelling = arguments.inputs(a, b)
    parts = torch.stack([torch.tensor(each).bfloat16() for each in parts], dim=1)
    similarity, spelling = _tensor(similarity), _tensor(spelling)

    axes = nn.Linear(parts.shape[2], _AXES, bias=False)
    nn.init.normal_(axes.weight, std=0.3)
    n_scalars = similarity.shape[1] + spelling.shape[1]
    head = _layers(4 * _AXES + n_scalars, 128, 64, 1, dropout=0.1)

    def forward(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        is_english = _kept(len(rows), _FOREIGN)
        u, v, shared = (axes(parts[rows]) * is_english[..., None]).unbind(1)
        others = similarity[rows] * is_english
        others[:, :2] *= _kept(len(rows), _UNLISTED)
        found = head(torch.hstack([u, v, shared, u * v, others, spelling[rows]]))[:, 0]
        is_doubtful = is_guess[rows] & (others[:, 1] == 0)
        return found, targets[rows] * torch.where(is_doubtful, _GUESS, 1)

    _train([axes, head], forward, len(targets), _ARGUMENT_EPOCHS)
    found = {"argument_axes": axes.weight.detach().numpy().T.copy()}
    return found | _arrays("arguments", head)


def untrained() -> dict:
    """Return the arrays that reading and describing pairs needs."""
    table = view_of(SVOVectorizer().fit()).read([("it", "be", "it")]).word_table
    arrays = {"first_noun": table.noun_vectors(np.zeros(1, int))}
    arrays["argument_axes"] = np.zeros((table.n_columns, _AXES))
    return arrays | list_nouns(arrays)


def write(arrays: dict) -> None:
    arrays = {
        name: quantized(array)
        if getattr(array, "size", 0) > 50_000 and name != "senses"
        else array
        for name, array in arrays.items()
    }
    path = ROOT / "sktensorcomp/datasets/data/pairs.networks"
    write_archive(path, "networks", 1, packed(prefixed("networks", arrays)))
    print(f"{path.name}: {path.stat().st_size:,} bytes")


def main() -> None:
    teacher, arrays = Deberta("nli-deberta-v3-base"), untrained()
    for train, labels in (
        (train_predicates, predicate_labels),
        (train_arguments, argument_labels),
    ):
        examples = labels(teacher)
        torch.manual_seed(0)
        arrays |= train(examples, arrays)
    write(arrays)


if __name__ == "__main__":
    main()
