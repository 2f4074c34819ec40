import json
import re

import pytest

import stringsom as ss
from stringsom import plots
from stringsom.maps.grid import Grid
from stringsom.plots.edit_marks import edit_marks
from stringsom.plots.explorer import members
from stringsom.symbols.packing import pack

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


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def back(page):
    page.evaluate("new Promise((done) => { addEventListener('popstate', done); history.back(); })")


def rows(page, box):
    names, values = (page.locator(f"{box} .row .{part}") for part in ("name", "value"))
    return list(map(list, zip(names.all_inner_texts(), values.all_inner_texts(), strict=True)))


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
    for _ in range(6):
        page.keyboard.press("c")
        colourings.add((page.inner_text("#colourings [aria-pressed=true]"), picture(page)))
    assert [len(set(column)) for column in zip(*colourings, strict=True)] == [6, 6]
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
    assert "turku\n1× →" in page.inner_text("#entry")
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
    metric = ss.WeightedLevenshtein(substitution=0.9)
    som = ss.StringSOM(shape=(2, 1), metric=metric).fit(["aaaa", "zz"])
    page = plots.page(som, ["aaaa", "aaa", "aab", "z"], weights=[9, 8, 7, 1])
    kept = sorted([member[:3] for member in own] for own in content(page)["maps"][0]["members"])
    assert kept[0] == [["aaaa", 9, "===="], ["aaa", 8, None]]
    assert [(text, sorted(marks)) for text, _, marks in kept[1]] == [("z", ["-", "="])]


def test_the_address_keeps_the_place_through_back_reload_and_tabs(show, recognizer, towns):
    page = show(plots.page(recognizer, towns.strings, towns.labels))
    click(page, "Hits")
    find(page, "unit 1")
    link = page.url
    assert link.endswith("#colour=Hits&find=unit+1&unit=1")
    page.locator("section:has-text('Neighbours') .row").first.click()
    assert unit(page) != 1
    back(page)
    assert unit(page) == 1
    click(page, "Dictionary")
    click(page, "Map")
    assert unit(page) == 1
    page.reload()
    assert (unit(page), page.url) == (1, link)
    assert page.inner_text("#colourings [aria-pressed=true]") == "Hits"


def test_typing_is_one_step_back_and_an_impossible_address_is_the_start(show, som):
    page = show(plots.page(som), "#tab=none&unit=20&colour=constructor&cluster=length&class=x")
    assert "Each hexagon" in page.inner_text("#panel")
    page.type("#search", "oulu")
    page.wait_for_function("() => location.hash.endsWith('find=oulu')")
    back(page)
    assert page.input_value("#search") == ""


def test_the_overview_explains_its_words_and_counts_the_data_that_it_shows(show, som):
    page = show(plots.page(som, ["oulu", "oulu", "oulux"], data_name="<b>new.tsv"))
    assert page.locator("dfn").all_inner_texts() == ["unit", "prototype", "hit", "members", "class"]
    assert page.inner_text("#source") == "showing <b>new.tsv"
    used = len(set(som.predict(["oulu", "oulux"])))
    figures = page.locator("section:has-text('On this map') dd").all_inner_texts()
    assert figures == ["3", f"{used} of 20", "0.333 from the prototype", "from the training data"]
    assert page.inner_text("#panel").count("units with hits") == 1


@pytest.fixture
def mixed():
    """A page on which `ei` and `seis` share two units, and `był` has one of its own."""
    som = ss.StringSOM(shape=(3, 1), topology="rectangular").fit(["aaaa", "oooo", "xxxx"])
    strings, labels = ["aaaa", "aaaa", "oooo", "oooo", "xxxx"], ["ei", "seis"] * 2 + ["był"]
    return plots.page(som, strings, labels, [6, 2, 1, 9, 5])


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_mixing_stands_out_from_the_page_in_either_theme(show, mixed, theme):
    page = show(mixed, "#colour=Mixing")
    if page.get_attribute("html", "data-theme") != theme:
        page.keyboard.press("t")
    page.evaluate(NEXT_FRAMES)
    greens = page.evaluate("""() => {
        const [width, top] = [map.width, map.height / 2 - 70];
        const { data } = map.getContext("2d").getImageData(width / 2 - 170, top, 341, 1);
        return [0, 170, 340].map((x) => data[4 * x + 1]);
    }""")
    paper = 255 * (theme == "light")
    contrasts = dict(zip(content(mixed)["maps"][0]["texts"], greens, strict=True))
    assert sorted(contrasts, key=lambda text: abs(contrasts[text] - paper)) == [
        "xxxx",
        "oooo",
        "aaaa",
    ]


def test_the_list_and_the_tooltip_name_the_classes_that_mix(show, mixed):
    page = show(mixed)
    assert rows(page, "section:has-text('mix most')") == [["ei and seis", "3"]]
    box, place = (
        page.locator("#map").bounding_box(),
        content(mixed)["maps"][0]["texts"].index("aaaa"),
    )
    page.mouse.move(box["width"] / 2 + 170 * (place - 1), box["y"] + box["height"] / 2)
    assert "ei 75% · seis 25%" in page.inner_text("#tooltip")
    page.locator(".row", has_text="ei and seis").click()
    assert "2 units · 3 hits in the other's units" in page.inner_text("#panel")


def test_a_word_lights_all_of_its_units_and_no_others(show, mixed):
    page = show(mixed, "#class=ei")
    assert [value[:7] for _, value in rows(page, "#panel")] == ["6 of 8 ", "1 of 10"]
    for query, title, facts in [
        ("ei", "ei", "2 units · 7 hits"),
        ("byl", "był", "1 unit · 5 hits"),
        ("sies", "seis", "spelled most like it"),
    ]:
        page.fill("#search", query)
        assert heading(page) == title
        assert facts in page.inner_text("#panel")
    page.fill("#search", "ei")
    click(page, "Add 1 more that contain it")
    assert "class seis" in page.inner_text("#panel")


def test_rules_have_examples_in_reading_order_and_a_key(show, language_model):
    page = show(plots.page(language_model), "#tab=left-dependents")
    assert {*"=|*∅", *language_model.maps_} <= set(page.locator("dt").all_inner_texts())
    find(page, "mała koza")
    assert heading(page).startswith("noun with a preceding adjective")
    assert re.fullmatch(r"ADJ.* \+ NOUN.*", page.inner_text("#panel .string"))
    assert "mała koza" in page.inner_text("section:has-text('Examples')")


@pytest.fixture(scope="module")
def confused():
    """A page of 45 words, each once taken for the next. Word 7 is also often taken for word 0."""
    forms = {f"w{index:02}": [chr(0x410 + index) * 6] for index in range(45)}
    names, strings = list(forms), [form for (form,) in forms.values()]
    samples = [(strings[7], "w07")] * 2 + [
        (strings[7] + letter, "w07") for letter in "abcdefghijk"
    ] * 2
    samples += [(strings[0] + letter, "w07") for letter in "abcdefghijkl"]
    samples += zip(strings[1:], names, strict=False)
    return plots.page(ss.StringLVQ.from_dictionary(forms), *zip(*samples, strict=True))


def test_the_dictionary_puts_errors_first_and_opens_the_samples_of_a_confusion(show, confused):
    page = show(confused, "#tab=Dictionary")
    assert rows(page, "#entries")[0] == ["w07", "13 of 37"]
    assert page.locator(".wrong").count() == 13
    page.locator("#entry .row", has_text="12×").click()
    assert heading(page) == "w07 → w00"
    assert page.locator(".wrong").all_inner_texts() == ["→ w00"] * 12
    page.keyboard.press("Escape")
    assert "Only 40 of 45 words fit" in page.inner_text("#entry")
    click(page, "Dictionary")
    click(page, "Name")
    assert rows(page, "#entries")[0] == ["w00", "1 of 1"]


def test_the_page_marks_edits_as_python_does(show):
    strings = sorted(set(ss.garble("abracadabra", 17, 0.4)) | {""})
    page = show(plots.page(ss.StringSOM(shape=(1, 1)).fit(["abracadabra"]), strings), "#unit=0")
    shown = page.evaluate("""() => [...document.querySelectorAll("tr:has(.count)")].map((row) => {
        const signs = { "": "=", replaced: "~", extra: "+", missing: "-" };
        const cells = [...row.querySelectorAll("td:not(.count, .note, :empty)")];
        const text = cells.map((cell) => cell.textContent).join("").replaceAll("–", "");
        return [text, cells.map((cell) => signs[cell.className]).join("")];
    })""")
    pairs = {string: pack([string, "abracadabra"]) for string in strings}
    assert dict(shown) == {key: edit_marks(pair, ss.Levenshtein()) for key, pair in pairs.items()}


def test_each_page_keeps_its_own_scroll_position(show, confused):
    page = show(confused, "#tab=Dictionary")

    def scrolled(box):
        return page.evaluate(f"document.getElementById('{box}').scrollTop")

    page.evaluate("entries.scrollTop = 300")
    click(page, "Confusions")
    assert scrolled("entries") == 0
    click(page, "Map")
    page.evaluate("panel.scrollTop = 200")
    page.click("#map")
    assert scrolled("panel") == 0
    page.keyboard.press("Escape")
    assert scrolled("panel") == 200
    click(page, "Dictionary")
    assert scrolled("entries") == 300


@pytest.mark.parametrize("tab", ["Map", "Dictionary", "Confusions"])
def test_the_keyboard_never_loses_its_focus(show, confused, tab):
    page = show(confused, f"#tab={tab}")
    row = page.locator("main:visible button.row").nth(1)
    name = row.inner_text()
    row.focus()
    for key in "t", "Enter", "t", "Escape":
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.tagName") == "BUTTON"
    assert page.inner_text(":focus") == name


def test_captions_are_whole_on_a_laptop(show):
    names = ["vasemmalle", "nopeammin", "hitaammin"]
    som = ss.StringSOM(shape=(13, 9)).fit(["a", "b", "c"], names)
    page = show(plots.page(som), size=(1280, 800))
    page.evaluate("""() => {
        window.written = [];
        CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text);
    }""")
    page.keyboard.press("t")
    page.evaluate(NEXT_FRAMES)
    assert set(page.evaluate("written")) == {*names, *som.prototypes_}


@pytest.mark.parametrize("size", [(667, 375), (375, 667)])
def test_a_phone_has_room_for_the_map(show, confused, size):
    page = show(confused, size=size)
    box = page.locator("#map").bounding_box()
    assert min(box["width"], box["height"]) > 250
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
