"""The words that the rules know by name, as lower-case lemmas."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_RELATIVES = _words("that which who whom")
# Verbs whose subject, not their object, does what their infinitive says.
SUBJECT_CONTROL = _words(
    "promise vow swear pledge threaten versprechen schwören drohen beloven promettre "
    "jurer prometer jurar promettere giurare lova обещать пообещать"
)
