"""Every example's working is compiled by TeX, and each of its formulas is parsed by KaTeX."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import engine
from engine.classroom.handout import build_handout
from engine.export.text.markdown import markdown_text
from engine.messages import CHINESE, ENGLISH, LANGUAGES, set_language
from engine.working.render.latex import step_latex
from gui.shell.examples import EXAMPLES
from tests.support.tables import table_of

pytestmark = pytest.mark.slow

# As docs/programming.md gives them.
SET_UPS = {
    ENGLISH: ("pdflatex", r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern}"),
    CHINESE: ("xelatex", r"\documentclass{ctexart}"),
}
KATEX = Path("/usr/share/nodejs/katex")
PARSE_EACH = """
const katex = require(process.argv[1]);
for (const formula of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  try { katex.renderToString(formula, {displayMode: true, strict: "error"}); }
  catch (error) { console.log(error.message); }
}
"""
AWKWARD = ["50% & #1", "a_b^c~d", "{x}\\y", "[z]*$", "<=5|`q`", "Σ≤x²−é"]
CHINESE_TEXT = re.compile("[\u3400-\u9fff]")


def sample_of(working):
    """A long working repeats itself, so this takes its first steps and the start and end of each chapter."""
    starts = [0, *(chapter.start for chapter in working.chapters), len(working)]
    wanted = {*range(40), *(start + offset for start in starts for offset in range(-2, 6))}
    return [working.step(index) for index in sorted(wanted) if 0 <= index < len(working)]


@pytest.fixture(scope="module", params=LANGUAGES)
def written(request):
    """The language, each example's steps as LaTeX, and the Markdown of a table with awkward names."""
    set_language(request.param)
    models = [
        example.build_project().fit(spec) for example in EXAMPLES for spec in example.build_project().specs
    ]
    table = table_of(**{"x_1 & $y$ ≥": AWKWARD * 2, "100%": AWKWARD[::-1] * 2})
    models += [engine.train(table, method) for method in ("id3", "naive-bayes")]
    steps = [step for model in models for row in (None, 0) for step in sample_of(model.explain(row))]
    texts = list(dict.fromkeys(step_latex(step, 3) for step in steps))
    latin = engine.train(table_of(x=["Dąb «Þ» „đ", "✓"], y=["a", "b"]), "id3")
    texts += [step_latex(step, 3) for step in latin.explain() if "align" not in step_latex(step, 3)]
    markdown = markdown_text(build_handout(models[-1], models[-1].explain(0), False, 3))
    set_language(ENGLISH)
    return request.param, texts, markdown


def test_tex_compiles_every_working_and_has_every_character(written, tmp_path):
    language, texts, _markdown = written
    program, start = SET_UPS[language]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    if language == ENGLISH:
        texts = [text for text in texts if not CHINESE_TEXT.search(text)]
    preamble = start + r"\usepackage{amsmath,longtable}\begin{document}"
    (tmp_path / "all.tex").write_text("\n\n".join([preamble, *texts, r"\end{document}"]), "utf-8")
    no_pdf = "-no-pdf" if program == "xelatex" else "-draftmode"
    done = subprocess.run(
        [program, no_pdf, "-interaction=nonstopmode", "all.tex"], cwd=tmp_path, capture_output=True
    )
    log = (tmp_path / "all.log").read_text("utf-8", errors="replace")
    assert set(re.findall("^(?:!|Missing character).*", log, re.MULTILINE)) == set()
    assert done.returncode == 0


def test_katex_accepts_every_formula(written):
    if not (KATEX.exists() and shutil.which("node")):
        pytest.skip("KaTeX is not installed")
    _language, texts, markdown = written
    latex = "\n".join(texts)
    formulas = {
        *re.findall(r"\\begin\{align\*\}.*?\\end\{align\*\}", latex, re.DOTALL),
        *re.findall(r"\\\((.*?)\\\)", latex),
        *re.findall(r"^\$\$\n(.*?)\n\$\$$", markdown, re.DOTALL | re.MULTILINE),
    }
    assert len(formulas) > 500
    sent = json.dumps([*formulas, r"\ensuremath{x}"])
    done = subprocess.run(
        ["node", "-e", PARSE_EACH, KATEX], input=sent, capture_output=True, text=True, check=True
    )
    (refused,) = done.stdout.splitlines()
    assert r"\ensuremath" in refused
