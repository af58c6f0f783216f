"""The words of a call: from the table, or else from what stands in for them."""

from collections.abc import Iterable
from functools import lru_cache

from ..core import NO_MIXTURE, Mixture, mixture_of, scaled
from ._encoder import EncodedWords
from ._lexicon import REMEMBERED_WORDS, Lexicon
from ._subwords import StandIn, Subwords

_NO_STAND_IN = StandIn(None, NO_MIXTURE)
_STRING_WEIGHT = 0.1  # beside the encoder's neighbors, which two words may share


class Words:
    """A lexicon with the user's choice of what to do about the words that it lacks."""

    def __init__(
        self,
        subwords: Subwords,
        use_subwords: bool,
        encoded: EncodedWords | None = None,
    ) -> None:
        self.lexicon: Lexicon = subwords.lexicon
        self.grammar = self.lexicon.grammar
        self.subwords = subwords
        self.has_stand_ins = use_subwords or encoded is not None
        self._encoded = encoded
        self.modifier = lru_cache(REMEMBERED_WORDS)(self._modifier)
        self._by_encoder: dict[tuple[str, str], StandIn] = {}

    def stand_in(self, token: str, part: str = "noun") -> StandIn:
        """What takes an unknown word's place; nothing, unless the user asked."""
        if self._encoded is not None:
            self.encode_ahead([token], part)
            if (found := self._by_encoder[token, part]).mixture:
                return found
        if self.has_stand_ins:
            return self.subwords.stand_in(token, part)
        return _NO_STAND_IN

    def _modifier(self, token: str) -> tuple[Mixture, bool]:
        """The rows by which a word moves its head, and whether the table knows it."""
        mixture = self.lexicon.mixture(token)
        is_known = bool(mixture)
        # Two words that were seen before one noun, and no more, are still two.
        if self.has_stand_ins and (doubt := 1 - self.lexicon.evidence(token)):
            mixture += scaled(self.stand_in(token).mixture, doubt)
        return mixture, is_known

    def encode_ahead(self, tokens: Iterable[str], part: str) -> None:
        """An encoder is far faster on many words than on one at a time."""
        if self._encoded is None:
            return
        new = sorted(
            {token for token in tokens if (token, part) not in self._by_encoder}
        )
        for token, near in zip(new, self._encoded.nearest(new, part), strict=True):
            rows = [(self.lexicon.row(part, word), weight) for word, weight in near]
            own = self.subwords.hashed(token.lower(), part, _STRING_WEIGHT)
            found = (
                StandIn(near[0][0], mixture_of(rows) + own) if near else _NO_STAND_IN
            )
            self._by_encoder[token, part] = found
