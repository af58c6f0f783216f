"""Other languages and other parsers: the right triple or none."""

# ruff: noqa: RUF001

import os
import re
from threading import Thread
from unittest.mock import Mock

import pytest
from joblib import parallel_config

from sktensorcomp import count_corpus, extract_phrases, extract_triples
from sktensorcomp.io import open_stream
from sktensorcomp.text import _sources

pytestmark = pytest.mark.filterwarnings("ignore:Found no")
PART, PRS, REL = "VerbForm=Part", "PronType=Prs", "PronType=Rel"
REPAIRED = "ship/NOUN/3/nsubj:pass be/AUX/3/aux:pass repair/VERB/0/root"
BUILT = "дом/NOUN/2/nsubj:pass построить/VERB/0/root/Voice=Pass"
SLEEPS = "gato/NOUN/2/nsubj dormir/VERB/0/root/Number=Sing|Person=3"
# Name: the expected triples, then parses.
CASES = {
    "a second passive that keeps an object": (
        "",
        f"{REPAIRED} served=serve/VERB:VBN/3/conj dinner/NOUN/4/obj",
        "skib/NOUN/3/nsubj blive/AUX/3/aux reparere/VERB/0/root/VerbForm=Part "
        f"tildelt=tildele/VERB/3/conj/{PART} motor/NOUN/4/obj",
        "kissa/NOUN/2/nsubj nukkua/VERB/0/root kala/NOUN/4/obj "
        "syödä/VERB/2/conj/Voice=Pass",
    ),
    "a conjunct whose ending or clitic is its subject": (
        "",
        f"{SLEEPS} comer/VERB/2/conj/Number=Plur|Person=1 pan/NOUN/3/obj",
        f"{SLEEPS} haber/AUX/4/aux/Number=Plur|Person=3 comer/VERB/2/conj/{PART} "
        "pan/NOUN/4/obj",
        f"{SLEEPS} se/PRON/4/expl:impers comer/VERB/2/conj pan/NOUN/4/obj",
        "I/PRON/2/nsubj leave/VERB/0/root/Person=1 feed/VERB/2/conj/Mood=Imp "
        "cat/NOUN/3/obj",
        "cat/NOUN/2/nsubj sleep/VERB/0/root plan/NOUN/5/nsubj:outer be/AUX/5/cop "
        "buy/VERB/2/conj dog/NOUN/5/obj",
    ),
    "a participle that keeps an object, after a copula or a verb of getting": (
        "",
        "ship/NOUN/3/nsubj be/AUX/3/cop old/ADJ/0/root given=give/VERB:VBN/3/conj "
        "engine/NOUN/4/obj",
        f"{REPAIRED} provided=provide/VERB:VBN/3/conj engine/NOUN/4/obj",
        "Kind/NOUN/2/nsubj bekommen/VERB/0/root Buch/NOUN/4/obj "
        f"schenken/VERB/2/xcomp/{PART}",
        f"mand/NOUN/4/nsubj få/AUX/4/aux bil/NOUN/4/obj reparere/VERB/0/root/{PART}",
        "mand/NOUN/2/nsubj tilbyde/VERB/0/root/Voice=Pass job/NOUN/2/obj",
    ),
    "a conjoined deponent": (
        "miles sequor hostis",
        "miles/NOUN/2/nsubj venio/VERB/0/root hostis/NOUN/4/obj "
        "sequor/VERB/2/conj/VerbForm=Fin|Voice=Pass",
    ),
    "a future perfect": (
        "katze jagen maus",
        "Katze/NOUN/4/nsubj werden/AUX/4/aux Maus/NOUN/4/obj "
        f"jagen/VERB/0/root/{PART} haben/AUX/4/aux",
    ),
    "a measure or a means after a passive": (
        "",
        f"{REPAIRED} by/ADP/5/case hour/NOUN/3/obl",
        "lettre/NOUN/3/nsubj:pass être/AUX/3/aux:pass envoyer/VERB/0/root "
        "par/ADP/5/case pigeon/NOUN/3/obl:mod",
    ),
    "a pronoun or an indirect object that is not what is acted on": (
        "",
        "Jan/NOUN/2/nsubj zostać/VERB/0/root lekarz/NOUN/2/iobj/Case=Ins",
        f"io/PRON/3/nsubj/Number=Sing|Person=1|{PRS} "
        f"mi/PRON/3/obj/Number=Sing|Person=1|{PRS} lavare/VERB/0/root",
    ),
    "a complement that its verb's subject does not do": (
        "",
        "law/NOUN/2/nsubj prohibit/VERB/0/root hunt/VERB/2/xcomp wolf/NOUN/3/obj",
        "homme/NOUN/2/nsubj voir/VERB/0/root bâtir/VERB/2/xcomp pont/NOUN/3/obj",
        "tiền/NOUN/0/root mua/VERB:V/1/acl sách/NOUN/2/obj",
        "брат/NOUN/2/nsubj уйти/VERB/0/root читать/VERB/2/conj/Person=1 "
        "книга/NOUN/3/obj",
    ),
    "relative pronouns and clauses under other tags and labels": (
        "cat chase mouse",
        "cat/NOUN/0/root who/NOUN:WP/3/nsubj chase/VERB/1/relcl mouse/NOUN/3/dobj",
        "cat/NOUN/0/root which/ADJ:WDT/3/nsubj chase/VERB/1/relcl mouse/NOUN/3/dobj",
        "cat/NOUN/0/root který/DET/3/nsubj/PronType=Int,Rel chase/VERB/1/acl:relcl "
        "mouse/NOUN/3/obj",
        "cat/NN/0/root chase/VBG/1/vmod mouse/NN/2/dobj",
    ),
    "a pronoun that was not lemmatised": (
        "she see he",
        "she/PRON/2/nsubj see/VERB/0/root him/PRON/2/obj",
    ),
    "a Persian verb's two stems": (
        "s کرد o",
        "s/NOUN/2/nsubj کند=کرد#کن/VERB/0/root o/NOUN/2/obj",
    ),
    "a Dutch verb with a rare prefix": (
        "s schoonmaken o",
        "s/NOUN/2/nsubj schoonmaakt=schoon_maken/VERB/0/root o/NOUN/2/obj",
    ),
    "a conjunct that agrees": (
        "gato comer pan",
        f"{SLEEPS} comer/VERB/2/conj/Number=Sing|Person=1,3 pan/NOUN/3/obj",
        f"{SLEEPS} comer/VERB/2/conj/Number=Plur|{PART} pan/NOUN/3/obj",
    ),
    "I was tired and am eating fish": (
        "i eat fish",
        "I/PRON/3/nsubj be/AUX/3/cop/Number=Sing|Person=3|Tense=Past tired/ADJ/0/root "
        "be/AUX/5/aux/Number=Sing|Person=1 eat/VERB/3/conj fish/NOUN/5/obj",
    ),
    "a noun that is a place, a tool or a topic of its clause": (
        "",
        "casa/NOUN/0/root donde/ADV/3/advmod comprar/VERB/1/acl pan/NOUN/3/obj",
        "dům/NOUN/0/root kde/ADV/3/advmod "
        f"koupit/VERB/1/acl:relcl/Tense=Past|{PART}|Voice=Act chléb/NOUN/3/obj",
        "casa/NOUN/0/root donde/ADV/4/advmod ser/AUX/4/aux:pass "
        "atacar/VERB/1/acl:relcl lobo/NOUN/4/obl:agent",
        "risk/NOUN/0/root of/SCONJ/4/mark be/AUX/4/aux:pass eat/VERB/1/acl "
        "wolf/NOUN/4/obl:agent",
        "right/NOUN/0/root to/PART/4/mark be/AUX/4/aux:pass hear/VERB/1/acl "
        "judge/NOUN/4/obl:agent",
        "买/VERB/4/acl:relcl 书/NOUN/1/obj 的/PART/1/mark:rel 钱/NOUN/0/root",
        "魚/NOUN/2/obj 焼く/VERB/3/acl 匂い/NOUN/0/root",
        f"ekmek/NOUN/2/obj al/VERB/3/acl/Tense=Pres|{PART} dükkan/NOUN/0/root",
        "question/NOUN/0/root who/PRON/3/nsubj/PronType=Int eat/VERB/1/acl "
        "cake/NOUN/3/obj",
        f"cat/NOUN/0/root who/PRON/3/nsubj eat/VERB/1/acl:relcl what/PRON/3/obj/{REL} "
        "fall/VERB/4/acl:relcl",
        "cat/NOUN/0/root sitting=sit/VERB/1/acl by/ADP/4/case fire/NOUN/2/obl",
    ),
    "a noun that is the subject of its passive clause": (
        "lobo atacar oveja",
        "oveja/NOUN/0/root que/SCONJ/4/mark ser/AUX/4/aux:pass "
        "atacar/VERB/1/acl:relcl lobo/NOUN/4/obl:agent",
    ),
    "the woman whose dog chased cats": (
        "dog chase cat",
        f"woman/NOUN/0/root whose/PRON/3/nmod:poss/Poss=Yes|{REL} dog/NOUN/4/nsubj "
        "chase/VERB/1/acl:relcl cat/NOUN/4/obj",
    ),
    "a resumptive pronoun": (
        "gato comer pan",
        f"pan/NOUN/0/root que/PRON/5/obj/{REL} gato/NOUN/5/nsubj "
        f"lo=él/PRON/5/obj/{PRS} comer/VERB/1/acl:relcl",
    ),
    "an oblique that controls": (
        "fils nourrir chat",
        "mère/NOUN/2/nsubj apprendre/VERB/0/root à/ADP/4/case fils/NOUN/2/obl:arg "
        "nourrir/VERB/2/xcomp chat/NOUN/5/obj",
    ),
    "a dative that controls": (
        "voják zničit most",
        "král/NOUN/2/nsubj přikázat/VERB/0/root voják/NOUN/2/obl/Case=Dat "
        "zničit/VERB/2/xcomp most/NOUN/4/obj",
    ),
    "an oblique or a light noun that does not": (
        "mère nourrir chat",
        "mère/NOUN/2/nsubj promettre/VERB/0/root à/ADP/4/case fils/NOUN/2/obl:arg "
        "nourrir/VERB/2/xcomp chat/NOUN/5/obj",
        "mère/NOUN/2/nsubj convenir/VERB/0/root avec/ADP/4/case fils/NOUN/2/obl:arg "
        "nourrir/VERB/2/xcomp chat/NOUN/5/obj",
        "mère/NOUN/2/nsubj avoir/AUX/0/root envie/NOUN/2/obj:lvc "
        "nourrir/VERB/2/xcomp chat/NOUN/4/obj",
        "mère/NOUN/2/nsubj laisser/VERB/0/root de/ADP/4/mark nourrir/VERB/2/xcomp "
        "chat/NOUN/4/obj",
    ),
    "an infinitive whose subject is not named": (
        "",
        "law/NOUN/2/nsubj allow/VERB/0/root hunt/VERB/2/xcomp wolf/NOUN/3/obj",
        "re/NOUN/2/nsubj chiedere/VERB/0/root a/ADP/4/case Roma/PROPN/2/obl "
        "pagare/VERB/2/xcomp tassa/NOUN/5/obj",
        "König/NOUN/2/nsubj lassen/VERB/0/root Burg/NOUN/4/obj bauen/VERB/2/xcomp",
        "König/NOUN/4/nsubj lassen/AUX/4/aux Burg/NOUN/4/obj bauen/VERB/0/root",
        "äiti/NOUN/2/nsubj antaa/VERB/0/root syödä/VERB/2/xcomp:ds kala/NOUN/3/obj",
        "aim/NOUN/2/nsubj be/AUX/0/ROOT feed/VERB/2/xcomp cat/NOUN/3/dobj",
        "it/PRON/2/nsubj be/AUX/0/ROOT good/ADJ/2/acomp feed/VERB/2/xcomp "
        "cat/NOUN/4/dobj",
    ),
    "the subject of a passive controls": (
        "boy feed cat",
        "boy/NOUN/2/nsubj:pass allow/VERB/0/root feed/VERB/2/xcomp cat/NOUN/3/obj",
        "boy/NOUN/2/nsubj:pass give/VERB/0/root money/NOUN/2/obj feed/VERB/2/xcomp "
        "cat/NOUN/4/obj",
        "boy/NOUN/2/nsubjpass call/VERB/0/ROOT tell/VERB:VBD/2/conj "
        "feed/VERB/3/xcomp cat/NOUN/4/dobj",
    ),
    "a passive with only plain labels": (
        "poeta escribir libro",
        f"libro/NOUN/3/nsubj ser/AUX/3/aux escribir/VERB/0/root/{PART} por/ADP/5/case "
        "poeta/NOUN/3/obl",
        f"libro/NOUN/3/nsubj ser/AUX/3/aux escribir/VERB/0/root/{PART} por/ADP/5/case "
        "poeta/NOUN/3/obj",
    ),
    "an Italian agent": (
        "poeta scrivere libro",
        "libro/NOUN/2/nsubj:pass scrivere/VERB/0/root da/ADP/4/case poeta/NOUN/2/obl",
    ),
    "a Swedish passive with an object": (
        "kung tilldela pris",
        "poet/NOUN/2/nsubj tilldela/VERB/0/root/Voice=Pass pris/NOUN/2/obj "
        "av/ADP/5/case kung/NOUN/2/obl",
    ),
    "an agent in the instrumental": (
        "рабочий построить дом",
        f"{BUILT} рабочий/NOUN/2/obl/Animacy=Anim|Case=Ins",
    ),
    "obliques that only look like agents": (
        "",
        f"{BUILT} топор/NOUN/2/obl/Animacy=Inan|Case=Ins",
        f"{BUILT} с/ADP/4/case друг/NOUN/2/obl/Animacy=Anim|Case=Ins",
        "брат/NOUN/2/nsubj:pass назначить/VERB/0/root/Voice=Pass "
        "судья/NOUN/2/obl/Animacy=Anim|Case=Ins",
        f"uomo/NOUN/0/root venire/VERB/1/acl/{PART} da/ADP/4/case città/NOUN/2/obl",
        "se/PRON/2/expl:pass vender/VERB/0/root casa/NOUN/2/nsubj por/ADP/5/case "
        "dinero/NOUN/2/obl",
        f"{REPAIRED} by/ADP/5/case crew/NOUN/3/obl by/ADP/7/case pier/NOUN/3/obl",
    ),
    "Chinese 被 and 把": (
        "猫 吃 鱼",
        "鱼/NOUN/4/nsubj:pass 被/AUX/4/aux:pass 猫/NOUN/4/nsubj 吃/VERB/0/root",
        "猫/NOUN/4/nsubj 把/ADP/3/case 鱼/NOUN/4/obl:patient 吃/VERB/0/root",
    ),
    "a subject that does not act": (
        "",
        "mère/NOUN/2/nsubj:caus manger/VERB/0/root soupe/NOUN/2/obj",
        "anne/NOUN/3/nsubj ev/NOUN/3/obj boya/VERB/0/root/Voice=CauPass",
        "sako/NOUN/2/nsubj alis/VERB/0/root/Voice=Lfoc bigas/NOUN/2/obj",
    ),
    "a second object that is none": (
        "niño dar libro",
        "niño/NOUN/2/nsubj dar/VERB/0/root libro/NOUN/2/obj a/ADP/5/case "
        "madre/NOUN/2/obj",
        "niño/NOUN/2/nsubj dar/VERB/0/root libro/NOUN/2/obj madre/NOUN/2/obj/Case=Dat",
        "niño/NOUN/3/nsubj libro/NOUN/3/obj dar/VERB/0/root "
        f"se/PRON/3/obj/{PRS}|Reflex=Yes",
    ),
    "a doubled indirect object": (
        "niño hablar madre",
        f"madre/NOUN/4/iobj niño/NOUN/4/nsubj le=él/PRON/4/iobj/{PRS} "
        "hablar/VERB/0/root",
    ),
    "a reflexive with its hyphen": (
        "",
        f"gato/NOUN/2/nsubj lavar/VERB/0/root -se=se/PRON/2/obj/{PRS}",
    ),
    "a light verb": (
        "yolcu tercih_et tren",
        "yolcu/NOUN/4/nsubj tren/NOUN/4/obj tercih/NOUN/4/compound:lvc et/VERB/0/root",
    ),
    "a light verb with the plain label": (
        "माँ साफ़_करना घर",
        "माँ/NOUN/4/nsubj घर/NOUN/4/obj साफ़/ADJ/4/compound करना/VERB/0/root",
    ),
    "Stanford's labels": (
        "cat chase mouse",
        "cat/NN/0/root chase/VBG/1/partmod mouse/NNS/2/dobj",
        "mouse/NN/0/ROOT that/WDT/4/DOBJ cat/NN/4/NSUBJ chase/VBZ/1/RCMOD",
    ),
}


@pytest.mark.parametrize(
    ("expected", "parse"),
    [
        pytest.param(expected, parse, id=name)
        for name, (expected, *parses) in CASES.items()
        for parse in parses
    ],
)
def test_construction(expected, parse, conllu, write):
    triples = extract_triples(write(conllu(parse))).rows()
    assert triples == [tuple(expected.split())] * bool(expected)


@pytest.mark.parametrize(
    ("label", "batch"),
    [("obl:agent", 15), ("obl:agent", 100), ("nmod:agent", 9999), ("OBL:AGENT", 9999)],
)
def test_agents_are_guessed_only_in_a_file_that_marks_none(
    label, batch, conllu, write, monkeypatch
):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", batch)
    river, crew, owner = (
        conllu(f"{REPAIRED} by/ADP/5/case {noun}/NOUN/3/{relation}")
        for noun, relation in (("river", "obl"), ("crew", label), ("owner", "obl"))
    )
    paths = write(river + crew + river), write(owner, "plain.conllu")
    with parallel_config("threading"):
        for n_jobs in (1, 2):
            subjects = extract_triples(paths, n_jobs=n_jobs)["subject"]
            assert subjects.to_list() == ["crew", "owner"]


@pytest.mark.parametrize(
    ("label", "n_sentences", "n_reads"),
    [("obl:agent", 20, 1), ("obl", 3, 1), ("obl", 20, 2)],
)
def test_only_a_long_file_without_marked_agents_is_read_twice(
    label, n_sentences, n_reads, conllu, write, monkeypatch
):
    monkeypatch.setattr(_sources, "CONLLU_BATCH", 200)
    monkeypatch.setattr(_sources, "open_stream", spy := Mock(wraps=open_stream))
    text = n_sentences * conllu(f"{REPAIRED} by/ADP/5/case crew/NOUN/3/{label}")
    assert len(extract_triples(write(text))) == n_sentences
    assert spy.call_count == n_reads


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_once(conllu, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    text = conllu(f"{REPAIRED} by/ADP/5/case river/NOUN/3/obl")
    text += conllu(f"{REPAIRED} by/ADP/5/case crew/NOUN/3/obl:agent")
    Thread(target=pipe.write_text, args=[text], daemon=True).start()
    assert extract_triples(pipe).rows() == [("crew", "repair", "ship")]


def test_agents_are_guessed_only_for_a_parser_that_marks_none():
    spacy = pytest.importorskip("spacy")
    documents = [
        spacy.tokens.Doc(
            spacy.vocab.Vocab(strings=labels),
            ["ship", "repair", "by", noun],
            pos=["NOUN", "VERB", "ADP", "NOUN"],
            heads=[1, 1, 3, 1],
            deps=["nsubj:pass", "ROOT", "case", "obl"],
        )
        for noun, labels in (("river", ["obl:agent"]), ("crew", []))
    ]
    assert extract_triples(documents).rows() == [("crew", "repair", "ship")]


def test_enhanced_dependencies_name_the_controller(conllu, clause, write):
    text = conllu(
        "she/PRON/2/nsubj assure/VERB/0/root he/PRON/2/obj feed/VERB/2/xcomp "
        "cat/NOUN/4/obj"
    )
    for edges, feeder in (("2:nsubj|4:nsubj:xsubj", "she"), ("2:nsubj|14:nsubj", "he")):
        path = write(clause() + text.replace("nsubj\t_", f"nsubj\t{edges}"))
        assert extract_triples(path).row(-1) == (feeder, "feed", "cat")


def row(number, word, upos, head, label):
    form, lemma, xpos = [*word, "_"][:3]
    return f"{number}\t{form}\t{lemma}\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_\n"


VERBS = [  # the verb; its form, lemma and XPOS; its particle and that one's label
    ("anbauen", ("anbauen", "an|bauen"), None),
    ("anbauen", ("angebaut", "an+bauen"), None),
    ("anbauen", ("baut", "an#bauen"), ("an", "compound:prt")),
    ("anbauen", ("baut", "bauen"), ("an", "mark", "PTKVZ")),
    ("kennenlernen", ("lernt", "lernen"), ("kennen", "compound:prt")),
    ("antun", ("tut", "tun"), ("an", "compound:prt")),
    ("opbellen", ("opgebeld", "op_bellen"), None),
    ("opbellen", ("belt", "op_bellen"), ("op", "compound:prt")),
    ("innemen", ("neemt", "nemen"), ("in", "compound:prt")),
    ("opbel", ("bel", "bel"), ("op", "compound:prt", "UPW")),
    ("uitvoer", ("voer", "voer"), ("uit", "compound:prt")),
    ("bebeszél", ("beszéli", "beszél"), ("be", "compound:preverb")),
    ("bebeszél", ("bebeszéli", "be+beszél"), None),
    ("give_op", ("gav", "give"), ("op", "compound:prt")),
    ("slå_upp", ("slog", "slå"), ("upp", "compound:prt")),
    ("listen_in", ("listens", "listen"), ("in", "prt")),
    ("tighten_up", ("tightens", "tighten"), ("up", "prt")),
    ("lay_off", ("lays", "lay_off"), ("off", "prt")),
    ("lavar", ("lavarlo", "lavar él"), None),
    ("dar", ("dárselo", "dar él él"), None),
    ("nghiên cứu", ("nghiên cứu", "nghiên cứu"), None),
    ("fallen", ("fiel", "fallen|gefallen"), None),
    ("stát", ("stojí", "stát-3_^(něco_stojí)"), None),
    ("lego", ("legit", "lego2"), None),
    ("eat", ("ate", "eat.01"), None),
    ("먹", ("먹었다", "먹+었+다", "VV+EP+EF"), None),
    ("공부하", ("공부한다", "공부+하+ㄴ다", "ncpa+xsv+ef"), None),
]
NOUNS = [
    ("päämaja", ("päämajan", "pää#maja")),
    ("raudtee", ("raudteed", "raud_tee")),
    ("bergen", ("Bergen", "Berg|Bergen")),
    ("고양이", ("고양이들을", "고양이+들+을", "NNG+XSN+JKO")),
    ("고양이", ("고양이를", "고양이+를")),
    ("voles", ("voles", "<UNK>oles")),
    ("voles", ("voles", "None")),
    ("voles", ("voles", "unknown")),
    ("unknown", ("unknowns", "unknown")),
    ("1990s", ("1990s", "@card@")),
    ("comic_strip", ("comics", "comic_strip")),
    *(
        (word, (f"{word}s", word))
        for word in ("c++", "c#", "mp3", "f-16", "a|b", "a_b")
    ),
]


@pytest.mark.parametrize(("expected", "verb", "particle"), VERBS)
def test_one_spelling_for_a_verb(expected, verb, particle, write):
    text = row(1, "ss", "NOUN", 2, "nsubj") + row(2, verb, "VERB", 0, "root")
    text += row(3, "oo", "NOUN", 2, "obj")
    if particle:
        word, label, *xpos = particle
        text += row(4, (word, word, *xpos), "ADP", 2, label)
    assert count_corpus(write(text)).triples.rows() == [("s", expected, "o", 1)]


@pytest.mark.parametrize(
    "clitic",
    [
        f"se=él/PRON/3/compound:prt/{PRS}|Reflex=Yes",
        "se=él/PRON/3/compound:prt",
        "me=yo/PRON/3/compound:prt",
        "się/PART/3/compound:prt",
        "mi/X/3/prt/Reflex=Yes",
    ],
)
def test_a_pronoun_is_no_particle(clitic, conllu, write):
    parse = f"niño/NOUN/3/nsubj {clitic} pone=poner/VERB/0/root abrigo/NOUN/3/obj"
    path = write(conllu(parse))
    assert extract_triples(path).rows() == [("niño", "poner", "abrigo")]
    assert count_corpus(path).contexts.verbs == ("poner",)
    assert extract_phrases(path)["verb"].item() == re.split("[=/]", clitic)[0] + " pone"


@pytest.mark.parametrize(("expected", "noun"), NOUNS)
def test_one_spelling_for_a_noun(expected, noun, write):
    text = row(1, "ss", "NOUN", 2, "nsubj") + row(2, "vv", "VERB", 0, "root")
    text += row(3, noun, "NOUN", 2, "obj")
    assert extract_triples(write(text)).rows() == [("s", "v", expected)]


@pytest.mark.parametrize(
    ("predicate", "middle"),
    [
        ("tercih ediyor", "tercih/NOUN/3/compound:lvc ediyor/VERB/0/root"),
        ("meg eszi", "meg/PART/3/compound:preverb eszi/VERB/0/root"),
        ("não come", "não/ADV/3/advmod come/VERB/0/root"),
        ("nu mănâncă", "nu/PART/3/advmod:neg mănâncă/VERB/0/root"),
    ],
)
def test_a_phrase_keeps_its_whole_predicate(predicate, middle, conllu, write):
    path = write(conllu(f"s/NOUN/3/nsubj {middle} o/NOUN/3/obj"))
    assert extract_phrases(path).rows() == [(0, 0, "s", predicate, "o")]
