import pytest

from sktensorcomp.datasets import load_wordnet

# An invented database, in WordNet's format.
FILES = {
    "data.verb": """
01 30 v 02 blick 0 blick_up 0 003 ! 02 v 0101 + 01 n 0101 + 02 n 0101 01 + 08 00 | a | b
02 30 v 01 unblick 0 000 01 + 08 00 | to undo that
03 30 v 02 blick 1 snarf 0 000 01 + 08 00 | a rare sense""",
    "index.verb": """
blick v 2 2 ! + 2 1 01 03
blick_up v 1 0 1 0 01
snarf v 1 0 1 1 03
unblick v 1 0 1 0 02""",
    "data.noun": """
01 18 n 01 blicker 0 000 | a person
02 06 n 01 blickor 0 000 | a tool""",
    "index.noun": """
blicker n 1 0 1 0 01
blickor n 1 0 1 0 02""",
    "data.adj": """
01 00 a 01 tall(a) 0 001 ! 02 a 0101 | far up
02 00 a 01 stunted 0 000 | not so
03 00 a 02 green 0 verdant 0 000 | with no antonym""",
    "index.adj": """
green a 1 0 1 1 03
stunted a 1 0 1 1 02
tall a 1 1 ! 1 1 01
verdant a 1 0 1 1 03""",
}


def test_synonyms_antonyms_agents_and_comparisons(tmp_path):
    for name, text in FILES.items():
        with pytest.raises(FileNotFoundError, match="Give the folder of WordNet's"):
            load_wordnet(tmp_path)
        (tmp_path / name).write_text(f"  1 A licence is indented.{text}\n")
    pairs = load_wordnet(tmp_path)
    assert pairs.columns == ["first", "second", "crossed", "similarity"]
    assert sorted(pairs.rows()) == [
        ("blick", "blick up", False, 1),
        ("blick", "is the blicker of", False, 1),
        ("blick", "unblick", False, -1),
        ("blick up", "unblick", False, -1),
        ("is taller than", "is less tall than", False, -1),
        ("is taller than", "is less tall than", True, 1),
        ("is taller than", "is more stunted than", False, -1),
        ("is taller than", "is more stunted than", True, 1),
    ]
