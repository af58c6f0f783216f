"""The words that the rules know by name, in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("be sein zijn être ser estar essere vara være być být быть")
NEGATIONS = _words(
    "no not n't never neither nor hardly scarcely nicht nie ne pas non niet не"
)

# For English without the FEATS column, which marks these in any language.
PERSONAL_PRONOUNS = _words("he she it they we i you")
RELATIVE_PRONOUNS = _words("which who whom")
# Forms that treebanks tag as personal pronouns, though they name no participant.
REFLEXIVES_AND_PARTITIVES = _words(
    "myself yourself himself herself itself ourselves yourselves themselves "
    "se si s' s\u2019 sich zich się sig seg себя en y ne n' hi"
)
# What taggers write when they have no lemma. "_" is read as the form from the start.
PLACEHOLDERS = _words("-pron- <unknown> <unk> unknown @card@ @ord@ -- -")
# The forms that must not simply stand in for one of those.
LEMMAS = {"him": "he", "her": "she", "them": "they", "us": "we", "me": "i"}
LEMMAS["unknowns"] = "unknown"

# Verbs whose subject, not their object, does what their complement says.
SUBJECT_CONTROL = _words(
    "promise vow swear pledge threaten spend waste versprechen schwören drohen "
    "beloven promettre jurer prometer jurar promettere giurare lova обещать пообещать"
)
# Romance verbs that take their infinitive's clitic, as in "lo quiere comer".
CLITIC_HOSTS = _words(
    "querer poder deber dever soler ir volver intentar saber acabar empezar "
    "voler volere potere dovere sapere andare"
)
# Verbs whose passive can keep an object, as in "was given new engines".
TWO_OBJECTS = _words(
    "accord afford allocate allot allow appoint ask assign award bequeath call charge "
    "christen consider crown declare deem deny designate dub elect feed fine give "
    "grant guarantee hand issue label lend loan make name nickname offer ordain owe "
    "pay proclaim promise refuse rename sell send show spare teach tell term vote "
    "bring deal forbid forgive permit prescribe retitle throw title"
)
# The past tenses among those that no tag is needed to tell from a participle.
PAST_TENSES = _words("gave showed forbade forgave threw")
# Japanese marks these voices by auxiliaries that have the plain label.
PASSIVE_AUXILIARIES = _words("れる られる")
CAUSATIVE_AUXILIARIES = _words("せる させる")

AGENT_PREPOSITIONS = _words("by von door par por przez av af")
# After one of those, these say when or how, not who.
CIRCUMSTANCES = _words(
    "time then now end day night morning afternoon evening noon midnight dawn dusk "
    "today tomorrow week weekend month year decade century deadline spring summer "
    "autumn winter monday tuesday wednesday thursday friday saturday sunday january "
    "february march april may june july august september october november december "
    "accident chance default far force hand mistake name means way percent % "
    "air bus car email fax mail phone rail sea train "
    "anfang hand exemple hasard erreur ejemplo exemplo error mañana tarde noche vez"
)
# Nouns that are not the subject of a participle after them: "trouble finding work".
NOT_DOERS = _words(
    "trouble difficulty problem time fun help job luck success experience"
)

# German and Dutch write these before the verb, in one word, unless it is finite.
SEPARABLE_PREFIXES = _words(
    "ab an auf aus bei dar durch ein empor entgegen fest fort frei her heran herauf "
    "heraus herbei herein herum herunter hervor hin hinauf hinaus hinein hinzu hoch "
    "los mit nach nieder statt teil um unter über vor voran voraus vorbei wahr weg "
    "weiter wieder zu zurück zusammen aan achter af bij binnen deel door mee na neer "
    "om onder op plaats samen tegen terug toe uit vast voor"
)
