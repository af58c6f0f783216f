"""The commands that write a corpus and a model."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ._options import (
    Columns,
    Encoding,
    Header,
    Jobs,
    Json,
    Quiet,
    Scheduler,
    check_output,
    cluster,
    table_options,
)
from ._terminal import printable, show

if TYPE_CHECKING:
    from ..corpus import Corpus

Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Nouns = Annotated[int | None, Option(min=1, help="Keep this many frequent nouns.")]
Verbs = Annotated[int | None, Option(min=1, help="Keep this many frequent verbs.")]
Contexts = Annotated[int | None, Option(min=1, help="Keep this many contexts.")]
Language = Annotated[
    str, Option(metavar="CODE", help="Lemmatises unknown words; 'none' is off.")
]
Keep = Annotated[
    list[str] | None,
    Option(metavar="WORD", help="Keep this word however rare; may be repeated."),
]


def count(
    paths: Annotated[
        list[str], Argument(help="CoNLL-U or .txt: files, folders or patterns.")
    ],
    output: Output,
    nlp: Annotated[
        str | None, Option(metavar="NAME", help="The spaCy pipeline for .txt files.")
    ] = None,
    window: Annotated[
        int, Option(min=0, help="Context words on either side; 0 is the sentence.")
    ] = 5,
    nouns: Nouns = 20_000,
    verbs: Verbs = 3_000,
    contexts: Contexts = 10_000,
    keep: Keep = None,
    stop_words: Annotated[
        str | None,
        Option(metavar="FILE", help="Words that are never contexts, or 'english'."),
    ] = None,
    encoding: Encoding = "utf-8",
    proper_nouns: Annotated[bool, Option(help="Count names too.")] = True,
    wide: Annotated[
        bool, Option(help="Count modifiers, 'be' and longer predicates too.")
    ] = True,
    on_error: Annotated[
        Literal["raise", "skip"], Option(help="What to do with a malformed sentence.")
    ] = "raise",
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Count contexts and triples in text, and save them as a corpus."""
    check_output(output, *paths, stop_words)

    from ..text import count_corpus, find_files

    files = [file for path in paths for file in find_files(path)]
    check_output(output, *files)
    stop_list = _stop_list(stop_words, encoding)
    with cluster(scheduler):
        corpus = count_corpus(
            files,
            nlp=nlp,
            window=window or None,
            nouns=nouns,
            verbs=verbs,
            contexts=contexts,
            keep=keep or (),
            stop_words=stop_list,
            proper_nouns=proper_nouns,
            wide=wide,
            encoding=encoding,
            on_error=on_error,
            n_jobs=n_jobs,
            verbose=not quiet,
        )
    corpus.save(output)
    _report(output, _sizes(corpus), as_json)


def merge(
    sources: Annotated[
        list[Path],
        Argument(help="Saved corpora, tables of triples, or the word 'wikipedia'."),
    ],
    output: Output,
    weights: Annotated[
        list[float] | None,
        Option(
            "--weight",
            "-w",
            min=0,
            help="Multiplies a source's counts; give it once for each, in order.",
            show_default="1",
        ),
    ] = None,
    heads: Annotated[
        bool,
        Option(
            "--heads",
            help="Read tables of English tuples with the pretrained model first.",
        ),
    ] = False,
    language: Language = "en",
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Add up the counts of several corpora, and save them as one."""
    check_output(output, *sources)
    if weights and len(weights) != len(sources):
        raise ValueError(
            f"Give --weight once for each of the {len(sources)} sources, in their "
            f"order, or not at all; got {len(weights)}."
        )
    paths = [
        None if str(s).lower() == "wikipedia" and not s.is_file() else s
        for s in sources
    ]
    options = table_options(columns, header, encoding)
    first, *others = (_load_corpus(path, options, heads) for path in paths)
    code = None if heads else _code(language)  # or they would be read twice
    corpus = first.merge(*others, weights=weights or None, language=code)
    corpus.save(output)
    _report(output, _sizes(corpus), as_json)


def fit(
    source: Annotated[
        Path | None,
        Argument(
            help="A saved corpus or a table of triples.",
            show_default="the bundled Wikipedia counts",
        ),
    ] = None,
    *,
    output: Output,
    model: Annotated[
        Literal["default", "2013", "2014"],
        Option(help="The default model, Van de Cruys et al.'s or Polajnar et al.'s."),
    ] = "default",
    n_components: Annotated[
        int | None,
        Option(min=1, help="The factors of a paper's model.", show_default="300"),
    ] = None,
    composition: Annotated[
        str | None,
        Option(metavar="METHOD", help="Another composition, such as frobenius_add."),
    ] = None,
    nouns: Nouns = None,
    verbs: Verbs = None,
    contexts: Contexts = None,
    keep: Keep = None,
    language: Language = "en",
    subwords: Annotated[
        bool, Option(help="Give each unknown word a vector of its own.")
    ] = True,
    random_state: Annotated[int, Option(min=0, help="The seed.")] = 0,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Fit a model on a corpus or a table of triples, and save it."""
    check_output(output, source)
    if n_components and model == "default":
        raise ValueError("n_components needs --model 2013 or --model 2014.")

    from .._utils import check_option
    from ..compose import FORMULAS
    from ..models import SVOVectorizer, save_model

    params: dict[str, Any] = {"n_components": n_components} if n_components else {}
    if composition is not None:
        check_option(composition, "--composition", FORMULAS)
        params["composition"] = composition
    corpus = _load_corpus(source, table_options(columns, header, encoding))
    if nouns or verbs or contexts:
        corpus = corpus.limit(nouns, verbs, contexts, keep or ())
    makers: dict[str, Any] = {
        "default": SVOVectorizer,
        "2013": SVOVectorizer.van_de_cruys_2013,
        "2014": SVOVectorizer.polajnar_2014,
    }
    vectorizer = makers[model](
        corpus,
        handle_unknown="subword" if subwords else "warn",
        language=_code(language),
        random_state=random_state,
        n_jobs=n_jobs,
        verbose=not quiet,
        **params,
    )
    with cluster(scheduler):
        vectorizer.fit()
    save_model(vectorizer, output)
    n_features = len(vectorizer.get_feature_names_out())
    _report(output, _sizes(corpus) | {"features": n_features}, as_json)


def _code(language: str) -> str | None:
    return None if language == "none" else language


def _stop_list(stop_words: str | None, encoding: str) -> str | list[str] | None:
    from ..io import read_strings

    if stop_words is None or stop_words == "english":
        return stop_words
    return " ".join(read_strings(stop_words, "the stop words", encoding)).split()


def _load_corpus(
    source: Path | None, options: dict[str, Any], heads: bool = False
) -> "Corpus":
    from ..corpus import Corpus
    from ..datasets import load_wikipedia

    if source is None:
        return load_wikipedia()
    if _is_saved(source.expanduser()):
        return Corpus.load(source)
    if heads:
        return Corpus.from_tables(triples=_head_words(source, options))
    return Corpus.from_tables(triples=source, **options)


def _head_words(source: Path, options: dict[str, Any]) -> Any:
    """A table's rows as the pretrained model reads them, less the negated ones."""
    from ..inspection import describe_phrases
    from ..io import read_triples
    from ..models import SVOVectorizer

    tuples = read_triples(source, "triples", counts=True, **options)
    heads = describe_phrases(SVOVectorizer.pretrained().fit(), tuples)
    return heads.with_columns(tuples["count"]).filter(negated=False)


def _is_saved(path: Path) -> bool:
    """Whether it is a zip that starts with an array, as a saved corpus does."""
    if not path.is_file():  # a look into a pipe would use its first rows up
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"(?s)PK\x03\x04.{26}[\w.]+\.npy", file.read(100)))


def _sizes(corpus: "Corpus") -> dict[str, int]:
    from ..corpus import summary

    return {name: size for name, (size, _) in summary(corpus).items()}


def _report(output: Path, sizes: dict[str, int], as_json: bool) -> None:
    listed = ", ".join(f"{size:,} {name}" for name, size in sizes.items())
    text = printable(f"Wrote {output}: {listed}.")
    show({"output": str(output), **sizes}, text, as_json)
