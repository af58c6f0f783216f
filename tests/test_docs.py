import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def code_of(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(f"```{language}\n(.*?)```", text, flags=re.DOTALL))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", ["README.md", "docs/reading.md", "docs/plausibility.md"]
)
def test_a_page_shows_real_output(page):
    test = doctest.DocTestParser().get_doctest(
        code_of(page, "pycon"), {}, page, None, 0
    )
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 3
    assert failed == 0


def test_the_guide_runs():
    namespace = {}
    exec(code_of("docs/guide.md", "python"), namespace)
    assert len(namespace["features"]) == 2
    assert len(namespace["search"].cv_results_["params"]) == 4


def test_the_evaluation_page_runs():
    exec(code_of("docs/evaluation.md", "python"), namespace := {})
    assert namespace["result"].score > 0.9
