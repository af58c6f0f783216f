"""List the words that the rules refer to, in lower case."""

# ruff: noqa: RUF001


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_reflexive_or_partitive(form: str) -> bool:
    return form.strip("-") in REFLEXIVES_AND_PARTITIVES


BE = _words("be sein zijn être ser estar essere vara være być být быть")

# Polarity=Neg and PronType=Neg mark these in any language, but not in every treebank.
NEGATIONS = _words(
    "no not n't n’t never neither nor hardly scarcely nowhere zero nicht nie niemals "
    "kein keine weder niet nooit geen ne jamais aucun non nessuno não nunca jamás "
    "tampoco ninguno ningún nenhum ni né nem inte ikke ikkje ej aldrig aldri ingen "
    "nigdy żaden nikdy žádný ani не ни никогда никакой δεν tidak 不 没 沒 没有 沒有 未 "
    "안 못"
)
NEGATIVE_PRONOUNS = _words(
    "nobody noone none nothing neither niemand nichts niets nadie nada ninguém nessuno "
    "niente никто ничто"
)
AFTER_NE = _words("pas plus point guère")  # which negate only together with it
# Before a verb, these say that it did not happen.
NEAR_MISSES = _words("almost nearly")
WITHOUT = _words("without instead ohne statt anstatt zonder sans sin sem senza utan")
# After a negation, these leave the clause asserted, as in "not only".
LIMITERS = _words(
    "only just merely simply solely fewer less nur weniger alleen seulement "
    "moins sólo solo só solamente soltanto apenas menos meno bara tylko только лишь"
)
# A negation of one of these negates the word above: "no longer", "not many".
NEGATION_CARRIERS = _words(
    "long longer more many much even once ever yet always quite really necessarily mehr"
)
# A negated oblique denies its clause, except as in "with no delay" or "to no avail".
ACCOMPANIMENTS = _words(
    "with for despite after like than avail cost charge effect doubt matter wonder"
)
ALTERNATIVES = _words("or oder ou o of eller nebo lub или")
CONTRASTS = _words("but yet aber sondern maar mais pero sino mas ma men ale но а")
REJECTIONS = _words("than rather instead noch")  # when they join two conjuncts
# These deny their complement, unless they are denied themselves.
DENYING = _words(
    "fail refuse decline neglect omit forget avoid deny doubt disprove refute dispute "
    "hesitate stop cease quit refrain abstain prevent forbid prohibit ban bar pretend "
    "reject dismiss debunk lack misconception "
    "unable unwilling unlikely incapable impossible false untrue doubtful myth "
    "weigern verweigern versäumen vergessen leugnen bestreiten aufhören verbieten "
    "weigeren ontkennen refuser nier omettre oublier éviter cesser empêcher interdire "
    "négliger negar rehusar recusar olvidar evitar impedir prohibir proibir "
    "rifiutare negare evitare smettere impedire vietare vägra odmítnout odmówić "
    "отказаться отказываться отрицать перестать запретить"
)
# What follows these with "that" holds even if they are denied.
FACTIVES = _words(
    "know realize realise notice forget regret mind matter care aware surprise "
    "surprising secret wonder coincidence fact wissen savoir saber sapere знать"
)
QUESTION_MARKS = _words("? ?? ??? ?! !? ¿ ？ ؟")
CONDITIONS = _words(
    "if unless whether lest wenn falls ob indien si se om hvis jeśli jeżeli pokud zda "
    "если 如果"
)

# For English without the FEATS column, which marks these in any language.
PERSONAL_PRONOUNS = _words("he she it they we i you")
RELATIVE_PRONOUNS = _words("which who whom")
# Forms that treebanks tag as personal pronouns, though they name no participant.
REFLEXIVES_AND_PARTITIVES = _words(
    "myself yourself himself herself itself ourselves yourselves themselves oneself "
    "se si sé s' s’ sich zich zichzelf się siebie sobie sebe sa sig seg себя себе се "
    "си 自己 自分 en y ne n' hi"
)
# What taggers write when they have no lemma. "_" is read as the form from the start.
PLACEHOLDERS = _words("-pron- unknown unk [unk] none null @card@ @ord@ -- - ? *")
# The lemmas of pronoun forms, for use in place of such a placeholder.
LEMMAS = {"him": "he", "her": "she", "them": "they", "us": "we", "me": "i"}
# The lemmas of clitics, which spaCy adds to their verb's: "lavar él".
CLITICS = _words(
    "él yo tú ele ela eu se me te nos os le lo la li gli mi ti si ci vi ne"
)

# Verbs whose subject, not their object, does what their complement says.
SUBJECT_CONTROL = _words(
    "promise vow swear pledge threaten offer guarantee spend waste seem appear strike "
    "versprechen zusagen zusichern anbieten schwören geloben drohen scheinen "
    "beloven belowe zweren dreigen aanbieden lijken schijnen lova love "
    "promettre jurer menacer offrir sembler paraître prometer jurar amenazar ameaçar "
    "parecer prometre promettere giurare minacciare sembrare parere promite "
    "slíbit slibovat sľúbiť obiecać obiecywać przyrzec obećati obljubiti luvata ígér "
    "megígér обещать пообещать поклясться угрожать казаться обіцяти пообіцяти 答应 答應"
)
# Verbs whose subject does not, even if they have no object: "the law allows to hunt".
OBJECT_CONTROL = _words(
    "advise allow appeal command enable forbid order permit recommend rely say "
    "signal tell urge call depend plead ban discourage encourage entail involve "
    "prevent prohibit require suggest dire falloir "
    "befehlen bitten empfehlen erlauben ermöglichen raten verbieten "
    "conseiller demander interdire ordonner permettre recommander "
    "aconsejar mandar obligar ordenar pedir permitir prohibir proibir recomendar "
    "chiedere consentire consigliare ordinare permettere vietare "
    "umožnit umožňovat kazać pozwalać pozwolić "
    "велеть запретить позволить позволять приказать разрешить"
)
# The same, before a bare infinitive: "lässt das Auto reparieren".
CAUSATIVE_VERBS = _words(
    "lassen laten låta lade faire laisser fare lasciare hacer dejar fazer deixar nechat"
)
PERCEPTION_VERBS = _words("sehen hören voir entendre ver oír ouvir vedere")
# Romance verbs that take their infinitive's clitic, as in "lo quiere comer".
CLITIC_HOSTS = _words(
    "querer poder deber dever soler ir volver intentar saber acabar empezar "
    "tener lograr conseguir necesitar "
    "voler volere potere dovere sapere andare"
)
# English verbs whose passive can keep an object, as in "was given new engines".
TWO_OBJECTS = _words(
    "accord administer afford allocate allot allow appoint ask assign award bequeath "
    "bill bring call charge christen consider crown deal declare deem deliver deny "
    "designate dock dub elect email feed fine forbid forgive give grant guarantee hand "
    "issue label lease lend loan mail make name nickname offer ordain owe pay permit "
    "prescribe proclaim promise quote refund refuse reimburse rename repay retitle "
    "assess present provide supply "
    "sell send serve show spare teach tell term throw title vote"
)
# The past tenses among those that no tag is needed to tell from a participle.
PAST_TENSES = _words("gave showed forbade forgave threw")
# Some treebanks give these auxiliaries the plain label.
PASSIVE_AUXILIARIES = _words("れる られる 被 bị")
PASSIVE_BEFORE_PARTICIPLE = _words(
    "be ser werden worden bli bliva blive zostać bekommen kriegen krijgen få"
)
# With these, "werden" makes a future: "wird gejagt haben".
ACTIVE_PERFECTS = _words("haben hebben")
# How the lemmas of Latin, Greek and Scandinavian deponents end.
DEPONENT_ENDINGS = "or", "μαι", "as", "es"
CAUSATIVE_AUXILIARIES = CAUSATIVE_VERBS | _words("せる させる もらう 貰う")
# Verbs that mean little without the noun that is labelled their compound.
LIGHT_VERBS = _words("करना कर کرنا کردن کرد")

AGENT_PREPOSITIONS = _words(
    "by von vom durch door deur par por pelo pela da przez av af által oleh द्वारा توسط"
)
# After one of those, these say when or how, not who.
TIMES = _words(
    "time then now end day night morning afternoon evening noon midnight dawn dusk "
    "today tomorrow week weekend month year decade century deadline spring summer "
    "autumn winter monday tuesday wednesday thursday friday saturday sunday january "
    "february march april may june july august september october november december "
    "hour minute second moment"
)
CIRCUMSTANCES = TIMES | _words(
    "accident chance default far force hand mistake name means way percent % "
    "half third quarter point margin dollar euro pound cent "
    "thousand million billion inch foot yard mile metre meter kilometre degree "
    "avion poste courrier téléphone calle correo teléfono "
    "air bus car email fax mail phone rail sea train "
    "anfang hand zufall exemple hasard erreur jour an ejemplo exemplo error mañana "
    "tarde noche vez año ano día dia motivo razón causa anno mese giorno tempo secolo "
    "rok lato dzień"
)
# A bare relative clause on these says when, where, how or why: "the day he left".
SETTINGS = TIMES | _words("place way reason")
# These end a name, but do not tell it from others.
NAME_SUFFIXES = _words(
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi jr jr. sr sr. inc inc. ltd "
    "ltd. corp corp. co co. llc plc gmbh"
)
# Such a phrase says whence with verbs of motion, and as what with verbs of naming.
NO_PLAIN_AGENT = _words(
    "come go kommen gehen komen gaan arriver entrer passer sortir venir pasar passar "
    "arrivare giungere partire provenire tornare uscire venire "
    "cadere espellere fuggire scappare nehmen fallen "
    "направить обрати призначити "
    "jmenovat zvolit mianować wybrać "
    "выбрать избрать назвать назначить объявить признать считать"
)
# Nouns that do not do what their clause says: "trouble finding work", "买书的钱".
NON_AGENTS = _words(
    "trouble difficulty problem time fun help job luck success experience "
    "地方 时候 時候 时间 時間 方法 方式 原因 过程 過程 目的 机会 機會 能力 钱 錢 "
    "习惯 習慣"
)
# Nouns whose content an infinitive gives: "the aim is to win", "a right to be heard".
PURPOSES = _words(
    "aim chance desire duty effort function goal idea intent intention job mission "
    "need objective opportunity plan purpose right role step strategy task way wish"
)

# German, Dutch and Afrikaans write these before the verb, unless it is finite.
SEPARABLE_PREFIXES = _words(
    "ab an auf aus bei dar durch ein empor entgegen fest fort frei her heran herauf "
    "heraus herbei herein herum herunter hervor hin hinauf hinaus hinein hinzu hoch "
    "los mit nach nieder statt teil um unter über vor voran voraus vorbei wahr weg "
    "weiter wieder zu zurück zusammen aan achter bij binnen deel deur door mee na neer "
    "onder oor plaats saam samen tegen terug toe uit vas vast voor"
)
SHARED_PARTICLES = _words("af in om op over")  # also English or Danish
ENGLISH_PARTICLES = _words(
    "about across ahead along apart around aside away back by down forth forward in "
    "off on out over round through together up upon"
)
# Verbs that only look Dutch.
ENGLISH_IN_EN = _words(
    "happen listen open fasten darken broken driven given taken written chosen eaten"
)
