"""The commands that build a corpus and a model, and the one for the cache of fits."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ._common import (
    Columns,
    Encoding,
    Header,
    Json,
    Model,
    Quiet,
    Scheduler,
    check_output,
    cluster,
    open_model,
    printable,
    show,
    show_written,
    table_options,
)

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
Jobs = Annotated[int | None, Option(help="How many workers; -1 uses every core.")]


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
    from ..io import read_strings
    from ..text import count_corpus, find_files

    files = [file for path in paths for file in find_files(path)]
    check_output(output, *files, stop_words)
    stop_list: str | list[str] | None = stop_words
    if stop_words is not None and stop_words != "english":
        lines = read_strings(stop_words, "the stop words", encoding)
        stop_list = " ".join(lines).split()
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
    show_written(output, _sizes(corpus), as_json)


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
        Option("--heads", help="Let the pretrained model read English tables first."),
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
    code = None if heads or language == "none" else language  # never read twice
    corpus = first.merge(*others, weights=weights or None, language=code)
    corpus.save(output)
    show_written(output, _sizes(corpus), as_json)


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
        raise ValueError("--n-components needs --model 2013 or --model 2014.")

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
        language=None if language == "none" else language,
        random_state=random_state,
        n_jobs=n_jobs,
        verbose=not quiet,
        **params,
    )
    with cluster(scheduler):
        vectorizer.fit()
    save_model(vectorizer, output)
    n_features = len(vectorizer.get_feature_names_out())
    show_written(output, _sizes(corpus) | {"features": n_features}, as_json)


def adapt(
    model: Model,
    triples: Annotated[
        Path, Argument(help="A table of subject, verb, object and any count.")
    ],
    output: Output,
    n_components: Annotated[
        int | None, Option(min=1, help="The tensor's rank.", show_default="128")
    ] = None,
    max_iter: Annotated[
        int | None, Option(min=1, help="The most epochs.", show_default="200")
    ] = None,
    random_state: Annotated[int, Option(min=0, help="The seed.")] = 0,
    columns: Columns = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    n_jobs: Jobs = None,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Teach a model your own triples, beside any that it has, and save it."""
    check_output(output, model, triples)

    from sklearn.pipeline import make_pipeline

    from ..graphs import GraphAdapter, facts_in
    from ..io import read_triples
    from ..models import save_model, view_of

    options = table_options(columns, header, encoding)
    rows = read_triples(triples, "the triples", counts=True, **options)
    found = open_model(model)
    if hasattr(found, "featurizer"):
        raise ValueError(
            f"{model} holds a {type(found).__name__}, which adapting would lose. Save "
            "its featurizer_ alone, and adapt that."
        )
    view = view_of(found)
    steps = [step for step in view.readers if not isinstance(step, GraphAdapter)]
    adapter = view.readers[-1] if steps != view.readers else GraphAdapter()
    sizes = {"n_components": n_components, "max_iter": max_iter}
    adapter.set_params(**{name: size for name, size in sizes.items() if size})
    adapter.set_params(random_state=random_state, n_jobs=n_jobs, verbose=not quiet)
    adapter.partial_fit(phrases := view._replace(readers=steps).read(rows))
    adapter.set_params(n_jobs=None, verbose=False)
    save_model(make_pipeline(*steps, adapter, view.composition), output)
    learned = {"entities": adapter.entities_, "predicates": adapter.predicates_}
    counts = {name: len(each) for name, each in learned.items()}
    counts |= {"facts": len(adapter.graph_.facts), "epochs": adapter.n_iter_}
    counts["skipped"] = len(phrases) - len(facts_in(phrases))
    show_written(output, counts, as_json)


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete the cached fits.")] = False,
    as_json: Json = False,
) -> None:
    """Show the folder and the size of the disk cache of fits."""
    from .._utils import cache_usage, clear_cache

    freed = clear_cache() if clear else 0
    folder, entries, size, bound = cache_usage()
    limit = f"of at most {bound / 1e6:,.0f} MB" if bound else "and the cache is off"
    lines = [
        printable(str(folder)),
        f"{entries:,} {'entry' if entries == 1 else 'entries'}, "
        f"{size / 1e6:,.1f} MB, {limit}",
        *[f"Freed {freed / 1e6:,.1f} MB"] * clear,
    ]
    result = {"folder": str(folder), "entries": entries, "bytes": size}
    show(result | {"max_bytes": bound, "freed_bytes": freed}, "\n".join(lines), as_json)


def _load_corpus(
    source: Path | None, options: dict[str, Any], heads: bool = False
) -> "Corpus":
    """Load the bundled counts, a saved corpus or a table of triples."""
    from ..corpus import Corpus
    from ..datasets import load_wikipedia

    if source is None:
        return load_wikipedia()
    if _is_saved(source.expanduser()):
        return Corpus.load(source)
    if ".conllu" in source.suffixes:
        raise ValueError(f"{source} is CoNLL-U. Give it to `sktensorcomp count` first.")
    if not heads:
        return Corpus.from_tables(triples=source, **options)

    from ..inspection import describe_phrases
    from ..io import read_triples
    from ..models import SVOVectorizer

    tuples = read_triples(source, "triples", counts=True, **options)
    read = describe_phrases(SVOVectorizer().fit(), tuples)
    asserted = read.with_columns(tuples["count"]).filter(negated=False)
    return Corpus.from_tables(triples=asserted)


def _is_saved(path: Path) -> bool:
    """Tell whether a file is a zip that starts with an array, as a saved corpus is."""
    if not path.is_file():  # a look into a pipe would use its first rows up
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"(?s)PK\x03\x04.{26}[\w.]+\.npy", file.read(100)))


def _sizes(corpus: "Corpus") -> dict[str, int]:
    from ..corpus import summary

    return {name: size for name, (size, _) in summary(corpus).items()}
