import shutil
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure

import stringsom as ss
from stringsom.lm import CKYSOM, Word
from stringsom.plots.drawing.lettering import Lettering

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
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


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Open HTML as a file. The test fails if the page reports an error or loads anything."""
    page, complaints = browser.new_page(), []
    path = tmp_path / "page.html"
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or complaints.append(sent))

    def open_page(html, place="", size=(1200, 700)):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(path.as_uri() + place)
        return page

    yield open_page
    page.close()
    assert complaints == []
