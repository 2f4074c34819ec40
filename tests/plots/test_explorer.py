import json
import re

import pytest

import stringsom as ss
from stringsom import plots
from stringsom.maps.grid import Grid
from stringsom.plots.explorer import members

NEXT_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def content(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def picture(page):
    page.evaluate(NEXT_FRAMES)
    return hash(page.evaluate("document.getElementById('map').toDataURL()"))


def heading(page):
    return page.locator("main:visible h2").inner_text()


def unit(page):
    return int(re.search(r"Unit (\d+)", page.inner_text("#panel"))[1])


def find(page, text):
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_a_click_shows_the_unit_under_it(show, towns):
    som = ss.StringSOM(shape=(3, 3), topology="rectangular").fit(towns.strings, towns.labels)
    page = show(plots.page(som))
    box = page.locator("#map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + 160, box["y"] + box["height"] / 2 - 160)
    assert (unit(page), heading(page)) == (2, som.prototypes_[2])
    assert som.unit_labels_[2] in page.inner_text("#panel")
    assert page.locator(".alignment").count() == 0


def test_members_stand_under_their_prototype_with_their_edits_marked(show):
    som = ss.StringSOM(shape=(1, 1)).fit([["AA", "L", "AA", "S"]])
    strings = ["AA L AA Z"] * 3 + ["AA L Y AA S"] * 2 + ["L AA S"]
    page = show(plots.page(som, [string.split() for string in strings]))
    page.click("#map")
    table = [row.locator("td, th").all_inner_texts()[:6] for row in page.locator("tr").all()]
    assert table == [
        ["", "AA", "L", "", "AA", "S"],
        ["3×", "AA", "L", "", "AA", "Z"],
        ["2×", "AA", "L", "Y", "AA", "S"],
        ["1×", "–", "L", "", "AA", "S"],
    ]
    marked = [page.inner_text(f"td.{edit}") for edit in ("replaced", "extra", "missing")]
    assert marked == ["Z", "Y", "–"]


def test_the_mouse_pans_and_zooms(show, som):
    page = show(plots.page(som))
    page.mouse.move(400, 400)
    page.mouse.down()
    before = picture(page)
    page.mouse.move(300, 350)
    page.mouse.up()
    panned = picture(page)
    page.mouse.wheel(0, -200)
    assert len({before, panned, picture(page)}) == 3
    assert page.locator("#panel h2").count() == 0, "a drag is not a click"


def test_everything_works_by_keyboard(show, som, towns):
    page = show(plots.page(som, towns.strings, towns.labels))
    fitted = picture(page)
    page.keyboard.press("+")
    assert picture(page) != fitted
    page.keyboard.press("0")
    assert picture(page) == fitted
    colourings = set()
    for _ in range(5):
        page.keyboard.press("c")
        colourings.add((page.inner_text("#colourings [aria-pressed=true]"), picture(page)))
    assert [len(set(column)) for column in zip(*colourings, strict=True)] == [5, 5]
    while page.evaluate("document.activeElement.id") != "map":
        page.keyboard.press("Tab")
    for key in ["ArrowUp"] * 5 + ["ArrowLeft"] * 5 + ["ArrowDown", "ArrowRight"]:
        page.keyboard.press(key)
    assert unit(page) == 6
    page.keyboard.press("Escape")
    assert "quantization error" in page.inner_text("#panel")


def test_a_search_finds_prototypes_and_members_whatever_their_case_and_accents(show, som, towns):
    page = show(plots.page(som, [*towns.strings, "tampereXYZ"]))
    find(page, "JYVASKYLA")
    assert heading(page) == "jyväskylä"
    find(page, "exyz")
    assert unit(page) == som.predict(["tampereXYZ"])[0]
    assert page.locator("tr.found .extra").all_inner_texts() == ["X", "Y", "Z"]
    find(page, "nothing like it")
    assert "0 units" in page.inner_text("#panel")


def test_strings_stay_text(show, awkward):
    texts = [*awkward.texts, "<img src=x onerror=console.log(1)>", "</script><b>", "a\0\u2028"]
    page = show(plots.page(awkward.som, texts, texts))
    for text in awkward.texts:
        find(page, text)
        assert heading(page) == text
    find(page, "<img")
    assert page.locator("img, b").count() == 0
    assert page.locator("script").count() == 2


def test_the_theme_follows_the_system_and_can_be_switched(show, som):
    page = show(plots.page(som))

    def brightness():
        page.evaluate(NEXT_FRAMES)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    light = picture(page)
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    assert picture(page) != light
    page.keyboard.press("t")
    assert (brightness(), picture(page)) == (255, light)


def test_a_recognizer_has_its_dictionary_and_confusions(show, recognizer, towns):
    strings, labels = (
        [*towns.names, "oulu", "oulu", "turku"],
        [*towns.labels[::30], "Tampere", "Tampere", "Turku"],
    )
    page = show(plots.page(recognizer, strings, labels))
    page.get_by_role("button", name="Dictionary").click()
    page.locator("#entries .row", has_text="Tampere").click()
    assert "3 samples · 2 errors" in page.inner_text("#entry")
    assert page.locator(".wrong").all_inner_texts() == ["→ Oulu"]
    page.locator("#entries .row", has_text="Turku").click()
    assert "0 prototypes" in page.inner_text("#entry")
    page.get_by_role("button", name="Confusions").click()
    assert heading(page) == "42.9% errors"
    page.get_by_title("Tampere → Oulu").click()
    assert heading(page) == "Tampere → Oulu"


def test_without_data_a_recognizer_has_its_rivals(show):
    model = ss.StringLVQ.from_dictionary({"no": ["NO"], "go": ["GO"], "left": ["LEFTWARDS"]})
    page = show(plots.page(model))
    page.get_by_role("button", name="Confusions").click()
    assert sorted(page.locator("#entries .name").all_inner_texts()) == ["go → no", "no → go"]
    page.get_by_role("button", name="Dictionary").click()
    find(page, "wards")
    assert heading(page) == "left"


def test_a_language_model_has_a_tab_for_each_map_with_its_rules(show, language_model):
    page = show(plots.page(language_model))
    assert page.locator("#tabs button").all_inner_texts() == list(language_model.maps_)
    name, grammar = list(language_model.maps_.items())[-1]
    rule = grammar.top_rules(1)[0]
    page.get_by_role("button", name=name, exact=True).click()
    find(page, rule.detail)
    assert heading(page) == rule.text


def test_zooming_into_ten_thousand_units_never_draws_them_all(show, som):
    html = plots.page(som)
    view = content(html)["maps"][0]
    large = content(html) | {"maps": [tiled(view, 500)]}
    page = show(
        re.sub(
            r'(?<=application/json">).*?(?=</script>)', lambda _: json.dumps(large), html, count=1
        )
    )
    picture(page)
    page.evaluate("""() => {
        const fill = CanvasRenderingContext2D.prototype.fill;
        CanvasRenderingContext2D.prototype.fill = function () { window.fills++; fill.call(this); };
    }""")
    for _ in range(7):
        page.evaluate("window.fills = 0")
        page.keyboard.press("+")
        page.evaluate(NEXT_FRAMES)
        assert 0 < page.evaluate("window.fills") < 10_000


def tiled(view, copies):
    """The content of a 100×100 map whose units repeat those of a small one."""
    grid = Grid(100, 100)
    repeated = {key: view[key] * copies for key in ("texts", "hits", "uMatrix", "classHits")}
    groups = {
        key: view[key] | {"units": view[key]["units"] * copies} for key in ("classes", "clusters")
    }
    shape = {"columns": 100, "rows": 100, "positions": grid.positions.tolist()}
    return (
        view
        | repeated
        | groups
        | shape
        | {"edges": grid.edges.tolist(), "distances": [1] * len(grid.edges)}
    )


def test_a_notebook_gets_the_page_in_a_frame_that_cannot_reach_it(show, awkward):
    page = show(f"<meta charset=utf-8>{awkward.som._repr_mimebundle_()['text/html']}")
    frame = page.frames[1]
    frame.fill("#search", "</script>")
    frame.press("#search", "Enter")
    assert frame.inner_text("#panel h2") == "</script>"
    assert frame.evaluate("origin") == "null"


@pytest.mark.parametrize(
    "model", [ss.StringSOM(), ss.StringLVQ(), ss.lm.CKYSOM(), ss.Levenshtein()]
)
def test_a_model_without_a_page_has_none_in_a_notebook(model):
    assert plots.notebook_html(model) is None


def test_past_the_limits_every_unit_keeps_its_commonest_members(monkeypatch):
    monkeypatch.setattr(members, "MAX_MEMBERS", 3)
    monkeypatch.setattr(members, "MAX_ALIGNED_MEMBERS", 2)
    som = ss.StringSOM(shape=(2, 1)).fit(["aaaa", "zz"])
    page = plots.page(som, ["aaaa", "aaa", "aab", "z"], weights=[9, 8, 7, 1])
    kept = sorted([member[:3] for member in own] for own in content(page)["maps"][0]["members"])
    assert kept[0] == [["aaaa", 9, "===="], ["aaa", 8, None]]
    assert [(text, sorted(marks)) for text, _, marks in kept[1]] == [("z", ["-", "="])]
