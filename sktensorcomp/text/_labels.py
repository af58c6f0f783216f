"""What the tags and dependency labels of UD and of spaCy mean to the rules."""

# Plain integers, so that kernels can use them.
N_TAGS = 14
(
    OTHER,
    PUNCTUATION,
    RELATIVE,
    RELATIVE_OR_DEMONSTRATIVE,  # English "that", German "das"
    PRONOUN,  # a personal one
    NOUN,
    NAME,
    VERB,
    BE,
    HELPING_VERB,
    ADJECTIVE,
    ADVERB,
    ADPOSITION,
    UNTAGGED,
) = range(N_TAGS)
N_RELATIONS = 26
(
    SUBJECT,
    PASSIVE_SUBJECT,
    OBJECT,
    INDIRECT_OBJECT,
    AGENT,
    PASSIVE_MARKER,
    CAUSATIVE_MARKER,
    CONJUNCT,
    RELATIVE_CLAUSE,
    NOUN_CLAUSE,
    OPEN_COMPLEMENT,
    FULL_COMPLEMENT,
    PARTICLE,
    AUXILIARY,
    MARKER,
    RELATIVE_MARKER,
    JOINT,
    COPULA,
    ATTRIBUTE,
    OBLIQUE,
    CASE,
    PREPOSITION,
    ADJECTIVE_MODIFIER,
    COMPOUND,
    ECHO,  # a clitic that repeats another argument
) = range(1, N_RELATIONS)
(
    UNKNOWN_FORM,
    FINITE,
    INFINITIVE,
    ACTIVE_PARTICIPLE,
    PAST_PARTICIPLE,
    PASSIVE_FORM,
    CAUSATIVE_FORM,
) = range(7)
NONE = -1  # in place of a word's index


def _invert(groups: dict[int, str]) -> dict[str, int]:
    return {name: code for code, names in groups.items() for name in names.split()}


# Universal tags, then those of the Penn Treebank.
_TAGS = _invert(
    {
        PUNCTUATION: "punct space _sp , . : `` '' -lrb- -rrb- hyph nfp",
        PRONOUN: "pron prp wp wdt",
        NOUN: "noun nn nns",
        NAME: "propn nnp nnps",
        VERB: "verb vb vbd vbg vbn vbp vbz",
        HELPING_VERB: "aux md",
        ADJECTIVE: "adj jj jjr jjs",
        ADVERB: "adv rb rbr rbs",
        ADPOSITION: "adp in to",
        OTHER: "cconj conj det intj num part sconj sym x "
        "cc cd dt ex fw ls pdt pos prp$ rp uh wp$ wrb",
    }
)
_RELATIONS = _invert(
    {
        SUBJECT: "nsubj csubj",
        PASSIVE_SUBJECT: "nsubj:pass csubj:pass nsubjpass csubjpass",
        OBJECT: "obj dobj",
        INDIRECT_OBJECT: "iobj dative",
        AGENT: "obl:agent nmod:agent agent obj:agent iobj:agent nsubj:agent",
        PASSIVE_MARKER: "aux:pass auxpass expl:pass",
        CAUSATIVE_MARKER: "aux:caus",
        # spaCy's agent is the word "by". With its noun as a conjunct, both share the
        # role, and so do any other preposition and its noun.
        CONJUNCT: "conj pobj",
        RELATIVE_CLAUSE: "acl:relcl relcl rcmod",
        NOUN_CLAUSE: "acl",
        OPEN_COMPLEMENT: "xcomp acomp",
        FULL_COMPLEMENT: "ccomp",
        PARTICLE: "compound:prt prt compound:preverb",
        AUXILIARY: "aux",
        MARKER: "mark",
        RELATIVE_MARKER: "mark:rel mark:relcl",
        JOINT: "cc punct",
        COPULA: "cop",
        ATTRIBUTE: "attr",
        OBLIQUE: "obl nmod",
        CASE: "case",
        PREPOSITION: "prep",
        ADJECTIVE_MODIFIER: "amod",
        COMPOUND: "compound nn",
        # An outer subject is that of an enclosing copula.
        OTHER: "nsubj:outer csubj:outer nmod:poss obl:tmod advcl advmod appos clf dep "
        "det discourse dislocated expl fixed flat foreign goeswith intj list meta mwe "
        "name neg npadvmod nummod oprd orphan parataxis pcomp poss preconj predet "
        "quantmod remnant reparandum root vocative",
    }
)
_PENN_FORMS = _invert(
    {
        FINITE: "vbd vbp vbz",
        INFINITIVE: "vb",
        ACTIVE_PARTICIPLE: "vbg",
        PAST_PARTICIPLE: "vbn",
    }
)


def tag_of(name: str) -> int:
    """The class of a part of speech. Like the functions below, it takes lower case."""
    return _TAGS.get(name, UNTAGGED)


def relation_of(label: str) -> int:
    """An unknown subtype counts as its type."""
    return _RELATIONS.get(label, _RELATIONS.get(label.partition(":")[0], OTHER))


def is_known_label(label: str) -> bool:
    return label.partition(":")[0] in _RELATIONS


def pronoun_type(feats: str) -> int:
    """The tag that a pronoun's features call for, or UNTAGGED if they do not say."""
    features = _features(feats)
    types = features.get("prontype", "").split(",")
    if "rel" in types:
        return RELATIVE_OR_DEMONSTRATIVE if "dem" in types else RELATIVE
    if "prs" in types and "poss" not in features and "reflex" not in features:
        return PRONOUN
    return OTHER if "dem" in types else UNTAGGED


def form_by_features(feats: str) -> int:
    features = _features(feats)
    form, voice = features.get("verbform"), features.get("voice")
    if voice in ("pass", "cau"):
        return PASSIVE_FORM if voice == "pass" else CAUSATIVE_FORM
    if form == "part":
        is_active = voice == "act" or features.get("tense") == "pres"
        return ACTIVE_PARTICIPLE if is_active else PAST_PARTICIPLE
    forms = {"fin": FINITE, "inf": INFINITIVE, "ger": ACTIVE_PARTICIPLE}
    return forms.get(form or "", FINITE if "mood" in features else UNKNOWN_FORM)


def form_by_penn_tag(name: str) -> int:
    return _PENN_FORMS.get(name, UNKNOWN_FORM)


def _features(feats: str) -> dict[str, str]:
    return dict(feature.partition("=")[::2] for feature in feats.split("|"))
