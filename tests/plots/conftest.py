from contextlib import ExitStack
from functools import cache
from types import SimpleNamespace

import browsers
import pytest
from matplotlib.figure import Figure

import stringsom as ss
from stringsom.lm import CKYSOM, Word
from stringsom.plots.drawing.lettering import Lettering

AWKWARD = ["käy", "żółć", "привет", "ʃɪŋ", "$a^2$", r"\$", "_x", "</script>", "<!--", "a&amp;b"]


@pytest.fixture(scope="session")
def towns():
    names = ["helsinki", "tampere", "oulu", "jyväskylä"]
    strings = [copy for name in names for copy in [name] * 5 + ss.garble(name, 25, 0.2)]
    return SimpleNamespace(
        names=names, strings=strings, labels=[n.title() for n in names for _ in range(30)]
    )


@pytest.fixture(scope="session")
def som(towns):
    return ss.StringSOM(shape=(5, 4)).fit(towns.strings, towns.labels)


@pytest.fixture(scope="session")
def recognizer(towns):
    return ss.StringLVQ().fit(towns.strings, towns.labels)


@pytest.fixture(scope="session")
def awkward():
    """Text that markup, mathematics or fonts might mangle, and a map with each as a prototype."""
    model = ss.StringSOM(shape=(7, 5)).fit(AWKWARD, AWKWARD)
    assert set(model.prototypes_) >= set(AWKWARD)
    return SimpleNamespace(texts=AWKWARD, som=model)


@pytest.fixture(scope="session")
def lives():
    """Sequences of twelve months that leave school for work or for study, and a map of them."""
    ends = ["work", "$tudy</b>"]
    strings = [["in school"] * left + [end] * (12 - left) for end in ends for left in (2, 3, 3, 8)]
    som = ss.StringSOM(shape=(2, 2), topology="rectangular").fit(strings)
    som.metadata["steps"] = [f"m{month}" for month in range(1, 13)]
    return SimpleNamespace(strings=strings, som=som)


@pytest.fixture(scope="session")
def language_model():
    def sentence(adjective, noun, gender):
        feats = f"Case=Nom|Gender={gender}|Number=Sing"
        return [
            Word(adjective, upos="ADJ", feats=feats, head=1),
            Word(noun, upos="NOUN", feats=feats, head=2),
            Word("biegnie", upos="VERB", head=-1),
            Word("szybko", upos="ADV", head=2),
        ]

    sentences = [sentence("mały", "pies", "Masc"), sentence("mała", "koza", "Fem")]
    return CKYSOM(shape=(3, 3)).fit(sentences * 10)


@pytest.fixture
def ax():
    return Figure(figsize=(7, 5)).add_subplot()


@pytest.fixture
def lettering():
    """The lines that the axes' labels come to."""

    def lines(ax):
        ax.apply_aspect()
        return [line for own in ax.artists if isinstance(own, Lettering) for line in own.lines()]

    return lines


@pytest.fixture(scope="session")
def launched():
    """The page of a browser, which starts when it is first asked for."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(browsers.launch(name)))


@pytest.fixture
def browser(request, launched):
    """Chromium, unless a test's parameter names another."""
    name = getattr(request, "param", "chromium")
    if lacking := browsers.lacking(name):
        pytest.skip(f"{' and '.join(lacking)} not on the PATH")
    return launched(name)


@pytest.fixture
def show(browser, tmp_path):
    """Open HTML as a file. The test fails if the page reports an error or loads anything."""

    def open_page(html, place="", size=(1200, 700)):
        (tmp_path / "page.html").write_text(html, "utf-8")
        return browser.open((tmp_path / "page.html").as_uri() + place, size)

    browser.complaints.clear()
    yield open_page
    assert browser.value("performance.getEntriesByType('resource').length") == 0
    assert browser.complaints == []
