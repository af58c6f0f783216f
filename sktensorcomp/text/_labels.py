"""Define codes for the tags, dependency labels and features of UD and of spaCy.

Codes are plain integers, so that kernels can use them. Names are in lower case.
"""

from functools import lru_cache


class _Scheme(dict[str, int]):
    """Map names to codes, which are numbered from 0 as they are defined."""

    n_codes = 0

    def define(self, names: str = "") -> int:
        self.update(dict.fromkeys(names.split(), self.n_codes))
        self.n_codes += 1
        return self.n_codes - 1


# Universal tags, then those of the Penn Treebank.
TAGS = _Scheme()
OTHER = TAGS.define(
    "cconj conj det intj num part sconj sym x "
    "cc cd dt ex fw ls pdt pos prp$ rp uh wp$ wrb $ # add afx gw xx"
)
PUNCTUATION = TAGS.define("punct space _sp , . : `` '' -lrb- -rrb- hyph nfp")
RELATIVE = TAGS.define()
RELATIVE_OR_DEMONSTRATIVE = TAGS.define()  # English "that", German "das"
PRONOUN = TAGS.define("pron prp wp wdt")  # in a Parse, only a personal one
NOUN = TAGS.define("noun nn nns")
NAME = TAGS.define("propn nnp nnps")
VERB = TAGS.define("verb vb vbd vbg vbn vbp vbz")
BE = TAGS.define()
AUX = TAGS.define("aux md")
ADJECTIVE = TAGS.define("adj jj jjr jjs")
ADVERB = TAGS.define("adv rb rbr rbs")
ADPOSITION = TAGS.define("adp in to")
UNTAGGED = TAGS.define()

RELATIONS = _Scheme()
RELATIONS.define(  # as OTHER
    "nmod:tmod obl:tmod advcl appos clf dep discourse dislocated expl fixed flat "
    "foreign goeswith intj list meta mwe name npadvmod oprd orphan parataxis pcomp "
    "quantmod remnant reparandum root vocative infmod number possessive tmod vmod"
)
SUBJECT = RELATIONS.define("nsubj csubj")
PASSIVE_SUBJECT = RELATIONS.define("nsubj:pass csubj:pass nsubjpass csubjpass")
# Fills the subject's place but is no participant. An outer one belongs to a copula.
DUMMY_SUBJECT = RELATIONS.define(
    "nsubj:outer csubj:outer nsubj:expl expl:subj expl:impers"
)
OBJECT = RELATIONS.define("obj dobj obl:patient")
INDIRECT_OBJECT = RELATIONS.define("iobj dative")
AGENT = RELATIONS.define("obl:agent nmod:agent agent obj:agent iobj:agent nsubj:agent")
PASSIVE_MARKER = RELATIONS.define("aux:pass auxpass expl:pass")
CAUSATIVE_MARKER = RELATIONS.define("aux:caus")
# spaCy's agent is the word "by". With its noun as a conjunct, both share the role,
# and so do any other preposition and its noun.
CONJUNCT = RELATIONS.define("conj pobj")
RELATIVE_CLAUSE = RELATIONS.define("acl:relcl relcl rcmod")
NOUN_CLAUSE = RELATIONS.define("acl partmod")
OPEN_COMPLEMENT = RELATIONS.define("xcomp acomp")
FULL_COMPLEMENT = RELATIONS.define("ccomp")
PARTICLE = RELATIONS.define(
    "compound:prt prt compound:preverb compound:lvc compound:lv"
)
AUXILIARY = RELATIONS.define("aux")
MARKER = RELATIONS.define("mark")
RELATIVE_MARKER = RELATIONS.define("mark:rel mark:relcl")
CONNECTOR = RELATIONS.define("cc punct")
COPULA = RELATIONS.define("cop")
ATTRIBUTE = RELATIONS.define("attr")
OBLIQUE = RELATIONS.define("obl nmod")
CASE = RELATIONS.define("case")
PREPOSITION = RELATIONS.define("prep")
ADJECTIVE_MODIFIER = RELATIONS.define("amod")
COMPOUND = RELATIONS.define("compound nn")
DOUBLED_CLITIC = RELATIONS.define()  # repeats another argument
DETERMINER = RELATIONS.define("det predet nummod num poss nmod:poss")
ADVERBIAL = RELATIONS.define("advmod neg preconj")
# What TIGER, Prague, CoNLL-2009, SUD, Alpino and others call a subject.
FOREIGN_SUBJECTS = {"sb", "sbj", "subj", "su", "suj", "ss", "sbv", "k1", "np_sbj"}

# The forms of a verb, with their Penn Treebank tags.
FORMS = _Scheme()
UNKNOWN_FORM = FORMS.define()
FINITE = FORMS.define("vbd vbp vbz")
INFINITIVE = FORMS.define("vb")
ACTIVE_PARTICIPLE = FORMS.define("vbg")
PAST_PARTICIPLE = FORMS.define("vbn")
PASSIVE_FORM = FORMS.define()
CAUSATIVE_FORM = FORMS.define()  # or any voice whose subject is not agent or patient

ANY_SUBJECT = 0b111_111  # a bit for each person, in the singular and in the plural
THIRD_PERSON = 0b100_100


def tag_of(name: str) -> int:
    return TAGS.get(name, UNTAGGED)


def relation_of(label: str) -> int:
    """Look up a label, taking an unknown subtype as its type."""
    return RELATIONS.get(label, RELATIONS.get(label.partition(":")[0], OTHER))


def pronoun_type(feats: str) -> int:
    """Return the tag that a pronoun's features imply, or else UNTAGGED."""
    features = _features(feats)
    types = features.get("prontype", "").split(",")
    if "rel" in types:
        return RELATIVE_OR_DEMONSTRATIVE if "dem" in types else RELATIVE
    if "prs" in types and "poss" not in features and "reflex" not in features:
        return PRONOUN
    return OTHER if "dem" in types else UNTAGGED


def form_by_features(feats: str) -> int:
    features = _features(feats)
    form, voice = features.get("verbform"), features.get("voice", "")
    if voice == "pass":
        return PASSIVE_FORM
    if "cau" in voice or voice in ("inv", "lfoc", "bfoc"):
        return CAUSATIVE_FORM
    if form == "part":
        if (voice, features.get("tense")) == ("act", "past") and "case" not in features:
            return FINITE  # the Slavic past tense
        is_active = voice == "act" or features.get("tense") == "pres"
        return ACTIVE_PARTICIPLE if is_active else PAST_PARTICIPLE
    forms = {"fin": FINITE, "inf": INFINITIVE, "ger": ACTIVE_PARTICIPLE}
    return forms.get(form or "", FINITE if "mood" in features else UNKNOWN_FORM)


def agreement_of(feats: str) -> int:
    """Return a bit mask of the persons and numbers that the features agree with."""
    features = _features(feats)
    persons = features.get("person", "2" * (features.get("mood") == "imp"))
    # A participle's number need not be that of its subject.
    if not persons or "typo" in features:
        return ANY_SUBJECT
    bits = sum(1 << bit for bit, person in enumerate("123") if person in persons)
    return bits * {"sing": 1, "plur": 8}.get(features.get("number", ""), 9)


@lru_cache(maxsize=4096)
def _features(feats: str) -> dict[str, str]:
    return dict(feature.partition("=")[::2] for feature in feats.split("|"))
