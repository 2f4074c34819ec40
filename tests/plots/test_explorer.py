import json
import re

import pytest
from browsers import PROGRAMS

import stringsom as ss
from stringsom import plots
from stringsom.maps.grid import Grid
from stringsom.plots.drawing.colours import CATEGORIES
from stringsom.plots.edit_marks import edit_marks
from stringsom.plots.explorer import members
from stringsom.symbols.packing import pack

in_every_browser = pytest.mark.parametrize("browser", PROGRAMS, indirect=True)


def content(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def picture(page):
    page.settle()
    return hash(page.value("document.getElementById('map').toDataURL()"))


def heading(page):
    return page.text("main h2")


def unit(page):
    return int(re.search(r"Unit (\d+)", page.text("#panel"))[1])


def find(page, text):
    page.press("/")
    page.fill(":focus", text)
    page.press("Enter")


def click(page, name):
    page.elements("button", name)[page.texts("button", name).index(name)].click()


def back(page):
    page.driver.back()
    page.settle()


def rows(page, box):
    names, values = (page.texts(f"{box} .row .{part}") for part in ("name", "value"))
    return list(map(list, zip(names, values, strict=True)))


def section(page, title):
    """The lines under a title of the panel."""
    return [line for line in page.text("#panel section", title).splitlines()[1:] if line]


def middle(page, right=0, down=0):
    box = page.box("#map")
    return box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2 + down


@in_every_browser
def test_a_click_shows_the_unit_under_it(show, towns):
    som = ss.StringSOM(shape=(3, 3), topology="rectangular").fit(towns.strings, towns.labels)
    page = show(plots.page(som))
    page.point(*middle(page, 160, -160)).click().perform()
    assert (unit(page), heading(page)) == (2, som.prototypes_[2])
    assert som.unit_labels_[2] in page.text("#panel")
    assert len(page.elements(".alignment")) == 0


def test_members_stand_under_their_prototype_with_their_edits_marked(show):
    som = ss.StringSOM(shape=(1, 1)).fit([["AA", "L", "AA", "S"]])
    strings = ["AA L AA Z"] * 3 + ["AA L Y AA S"] * 2 + ["L AA S"]
    page = show(plots.page(som, [string.split() for string in strings]))
    page.click("#map")
    table = [row.split("\t")[:6] for row in page.texts("tr")]
    assert table == [
        ["", "AA", "L", "", "AA", "S"],
        ["3×", "AA", "L", "", "AA", "Z"],
        ["2×", "AA", "L", "Y", "AA", "S"],
        ["1×", "–", "L", "", "AA", "S"],
    ]
    marked = [page.text(f"td.{edit}") for edit in ("replaced", "extra", "missing")]
    assert marked == ["Z", "Y", "–"]


@in_every_browser
def test_the_mouse_pans_and_zooms(show, som):
    page = show(plots.page(som))
    page.point(400, 400).click_and_hold().perform()
    before = picture(page)
    page.point(300, 350).release().perform()
    panned = picture(page)
    page.turn_wheel(300, 350, -200)
    assert len({before, panned, picture(page)}) == 3
    assert len(page.elements("#panel h2")) == 0, "a drag is not a click"


def test_everything_works_by_keyboard(show, som, towns):
    page = show(plots.page(som, towns.strings, towns.labels))
    fitted = picture(page)
    page.press("+")
    assert picture(page) != fitted
    page.press("0")
    assert picture(page) == fitted
    colourings = set()
    for _ in range(6):
        page.press("c")
        colourings.add((page.text("#colourings [aria-pressed=true]"), picture(page)))
    assert [len(set(column)) for column in zip(*colourings, strict=True)] == [6, 6]
    while page.value("document.activeElement.id") != "map":
        page.press("Tab")
    for key in ["Up"] * 5 + ["Left"] * 5 + ["Down", "Right"]:
        page.press(key)
    assert unit(page) == 6
    page.press("Escape")
    assert "quantization error" in page.text("#panel")


def test_a_search_finds_prototypes_and_members_whatever_their_case_and_accents(show, som, towns):
    page = show(plots.page(som, [*towns.strings, "tampereXYZ"]))
    find(page, "JYVASKYLA")
    assert heading(page) == "jyväskylä"
    find(page, "exyz")
    assert unit(page) == som.predict(["tampereXYZ"])[0]
    assert page.texts("tr.found .extra") == ["X", "Y", "Z"]
    find(page, "nothing like it")
    assert "0 units" in page.text("#panel")


def test_strings_stay_text(show, awkward):
    texts = [*awkward.texts, "<img src=x onerror=console.log(1)>", "</script><b>", "a\0\u2028"]
    page = show(plots.page(awkward.som, texts, texts))
    for text in awkward.texts:
        find(page, text)
        assert heading(page) == text
    find(page, "<img")
    assert page.value("document.querySelectorAll('img, b, script').length") == 2


def test_the_theme_follows_the_system_and_can_be_switched(show, som, request):
    page = show(plots.page(som))

    def prefer(theme):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def brightness():
        page.settle()
        colour = page.value("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    light = picture(page)
    prefer("dark")
    request.addfinalizer(lambda: prefer("light"))
    assert brightness() < 50
    assert picture(page) != light
    page.press("t")
    assert (brightness(), picture(page)) == (255, light)


def test_a_recognizer_has_its_dictionary_and_confusions(show, recognizer, towns):
    strings, labels = (
        [*towns.names, "oulu", "oulu", "turku"],
        [*towns.labels[::30], "Tampere", "Tampere", "Turku"],
    )
    page = show(plots.page(recognizer, strings, labels))
    click(page, "Dictionary")
    page.click("#entries .row", "Tampere")
    assert "3 samples · 2 errors" in page.text("#entry")
    assert page.texts(".wrong") == ["→ Oulu"]
    page.click("#entries .row", "Turku")
    assert "0 prototypes" in page.text("#entry")
    assert "turku\n1× →" in page.text("#entry")
    click(page, "Confusions")
    assert heading(page) == "42.9% errors"
    page.click("[title='Tampere → Oulu']")
    assert heading(page) == "Tampere → Oulu"


def test_without_data_a_recognizer_has_its_rivals(show):
    model = ss.StringLVQ.from_dictionary({"no": ["NO"], "go": ["GO"], "left": ["LEFTWARDS"]})
    page = show(plots.page(model))
    click(page, "Confusions")
    assert sorted(page.texts("#entries .name")) == ["go → no", "no → go"]
    click(page, "Dictionary")
    find(page, "wards")
    assert heading(page) == "left"


def test_a_map_with_learned_costs_lists_its_edits_and_marks_by_them(show, towns):
    som = ss.StringSOM(shape=(2, 2), metric="learned").fit(towns.strings, towns.labels)
    html = plots.page(som, towns.strings)
    assert all(marks for own in content(html)["maps"][0]["members"] for _, _, marks, _ in own)
    page = show(html)
    assert re.fullmatch(r"\w (→ \w|missing)|extra \w", section(page, "Learned edits")[0])
    assert f"{som.topographic_error_:.1%}" in section(page, "On this map")


def test_a_language_model_has_a_tab_for_each_map_with_its_rules(show, language_model):
    page = show(plots.page(language_model))
    assert page.texts("#tabs button") == list(language_model.maps_)
    name, grammar = list(language_model.maps_.items())[-1]
    rule = grammar.top_rules(1)[0]
    click(page, name)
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
    page.run("""
        const fill = CanvasRenderingContext2D.prototype.fill;
        CanvasRenderingContext2D.prototype.fill = function () { window.fills++; fill.call(this); };
    """)
    for _ in range(7):
        page.value("window.fills = 0")
        page.press("+")
        page.settle()
        assert 0 < page.value("window.fills") < 10_000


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
    page.driver.switch_to.frame(0)
    page.click("#search")
    page.press("</script>", "Enter")
    assert heading(page) == "</script>"
    assert page.value("origin") == "null"


@pytest.mark.parametrize(
    "model", [ss.StringSOM(), ss.StringLVQ(), ss.lm.CKYSOM(), ss.Levenshtein()]
)
def test_a_model_without_a_page_has_none_in_a_notebook(model):
    assert plots.notebook_html(model) is None


@pytest.mark.parametrize("metric", ["relative-feature", "tfidf"])
def test_a_metric_without_edits_leaves_the_marks_to_the_page(metric):
    som = ss.StringSOM(shape=(1, 1), metric=metric).fit(["oulu"])
    assert content(plots.page(som, ["oulo"]))["maps"][0]["members"] == [[["oulo", 1, None, -1]]]


def test_past_the_limits_every_unit_keeps_its_commonest_members(monkeypatch):
    monkeypatch.setattr(members, "MAX_MEMBERS", 3)
    monkeypatch.setattr(members, "MAX_ALIGNED_MEMBERS", 2)
    metric = ss.WeightedLevenshtein(substitution=0.9)
    som = ss.StringSOM(shape=(2, 1), metric=metric).fit(["aaaa", "zz"])
    page = plots.page(som, ["aaaa", "aaa", "aab", "z"], weights=[9, 8, 7, 1])
    kept = sorted([member[:3] for member in own] for own in content(page)["maps"][0]["members"])
    assert kept[0] == [["aaaa", 9, "===="], ["aaa", 8, None]]
    assert [(text, sorted(marks)) for text, _, marks in kept[1]] == [("z", ["-", "="])]


@in_every_browser
def test_the_address_keeps_the_place_through_back_reload_and_tabs(show, recognizer, towns):
    page = show(plots.page(recognizer, towns.strings, towns.labels))
    click(page, "Hits")
    find(page, "unit 1")
    link = page.driver.current_url
    assert link.endswith("#colour=Hits&find=unit+1&unit=1")
    page.click("#panel section:last-child .row")
    assert unit(page) != 1
    back(page)
    assert unit(page) == 1
    click(page, "Dictionary")
    click(page, "Map")
    assert unit(page) == 1
    page.driver.refresh()
    assert (unit(page), page.driver.current_url) == (1, link)
    assert page.text("#colourings [aria-pressed=true]") == "Hits"


@in_every_browser
def test_typing_is_one_step_back_and_an_impossible_address_is_the_start(show, som):
    page = show(plots.page(som), "#tab=none&unit=20&colour=constructor&cluster=length&class=x")
    assert "Each hexagon" in page.text("#panel")
    page.press("/", "oulu")
    page.wait_until("location.hash.endsWith('find=oulu')")
    back(page)
    assert page.value("search.value") == ""


@in_every_browser
def test_the_overview_explains_its_words_and_counts_the_data_that_it_shows(show, som):
    page = show(plots.page(som, ["oulu", "oulu", "oulux"], data_name="<b>new.tsv"))
    assert page.texts("dfn") == ["unit", "prototype", "hit", "members", "class"]
    assert page.text("#source") == "showing <b>new.tsv"
    used = len(set(som.predict(["oulu", "oulux"])))
    assert section(page, "On this map")[1::2] == [
        *("3", f"{used} of 20", "0.333 from the prototype"),
        f"{som.topographic_error(['oulu', 'oulu', 'oulux']):.1%}",
        "from the training data",
    ]
    assert page.text("#panel").count("units with hits") == 1


@pytest.fixture
def mixed():
    """A page on which `ei` and `seis` share two units, and `był` has one of its own."""
    som = ss.StringSOM(shape=(3, 1), topology="rectangular").fit(["aaaa", "oooo", "xxxx"])
    strings, labels = ["aaaa", "aaaa", "oooo", "oooo", "xxxx"], ["ei", "seis"] * 2 + ["był"]
    return plots.page(som, strings, labels, [6, 2, 1, 9, 5])


@pytest.mark.parametrize("theme", ["light", "dark"])
@in_every_browser
def test_mixing_stands_out_from_the_page_in_either_theme(show, mixed, theme):
    page = show(mixed, "#colour=Mixing")
    if page.value("document.documentElement.dataset.theme") != theme:
        page.press("t")
    page.settle()
    greens = page.run("""
        const [width, top] = [map.width, map.height / 2 - 70];
        const { data } = map.getContext("2d").getImageData(width / 2 - 170, top, 341, 1);
        return [0, 170, 340].map((x) => data[4 * x + 1]);
    """)
    paper = 255 * (theme == "light")
    contrasts = dict(zip(content(mixed)["maps"][0]["texts"], greens, strict=True))
    assert sorted(contrasts, key=lambda text: abs(contrasts[text] - paper)) == [
        "xxxx",
        "oooo",
        "aaaa",
    ]


@in_every_browser
def test_the_list_and_the_tooltip_name_the_classes_that_mix(show, mixed):
    page = show(mixed)
    assert section(page, "mix most")[1:] == ["ei and seis", "3"]
    place = content(mixed)["maps"][0]["texts"].index("aaaa")
    page.point(*middle(page, 170 * (place - 1))).perform()
    assert "ei 75% · seis 25%" in page.text("#tooltip")
    page.click(".row", "ei and seis")
    assert "2 units · 3 hits in the other's units" in page.text("#panel")


@in_every_browser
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
        assert facts in page.text("#panel")
    page.fill("#search", "ei")
    click(page, "Add 1 more that contain it")
    assert "class seis" in page.text("#panel")


@in_every_browser
def test_rules_have_examples_in_reading_order_and_a_key(show, language_model):
    page = show(plots.page(language_model), "#tab=left-dependents")
    assert {*"=+|*∅", *language_model.maps_} <= set(page.texts("dt"))
    find(page, "mała koza")
    assert heading(page).startswith("noun with a preceding adjective")
    assert re.fullmatch(r"ADJ.* \+ NOUN.*", page.text("#panel .string"))
    assert "mała koza" in section(page, "Examples")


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


@in_every_browser
def test_the_dictionary_puts_errors_first_and_opens_the_samples_of_a_confusion(show, confused):
    page = show(confused, "#tab=Dictionary", (1280, 800))
    assert rows(page, "#entries")[0] == ["w07", "13 of 37"]
    assert len(page.elements(".wrong")) == 13
    page.click("#entry .row", "12×")
    assert heading(page) == "w07 → w00"
    assert page.texts(".wrong") == ["→ w00"] * 12
    page.press("Escape")
    assert "Only 40 of 45 words fit" in page.text("#entry")
    assert page.box(".matrix")["right"] <= page.box("#entry")["right"]
    click(page, "Dictionary")
    click(page, "Name")
    assert rows(page, "#entries")[0] == ["w00", "1 of 1"]


@in_every_browser
def test_the_page_marks_edits_as_python_does(show):
    strings = sorted(set(ss.garble("abracadabra", 17, 0.4)) | {""})
    page = show(plots.page(ss.StringSOM(shape=(1, 1)).fit(["abracadabra"]), strings), "#unit=0")
    shown = page.value("""[...document.querySelectorAll("tr:has(.count)")].map((row) => {
        const signs = { "": "=", replaced: "~", extra: "+", missing: "-" };
        const cells = [...row.querySelectorAll("td:not(.count, .note, :empty)")];
        const text = cells.map((cell) => cell.textContent).join("").replaceAll("–", "");
        return [text, cells.map((cell) => signs[cell.className]).join("")];
    })""")
    packed = pack([*strings, "abracadabra"])
    marks = edit_marks(packed[:-1], packed[[len(strings)] * len(strings)], ss.Levenshtein())
    assert dict(shown) == dict(zip(strings, marks, strict=True))


@in_every_browser
def test_each_page_keeps_its_own_scroll_position(show, confused):
    page = show(confused, "#tab=Dictionary")

    def scrolled(box):
        return page.value(f"document.getElementById('{box}').scrollTop")

    page.value("entries.scrollTop = 300")
    click(page, "Confusions")
    assert scrolled("entries") == 0
    click(page, "Map")
    page.value("panel.scrollTop = 200")
    page.click("#map")
    assert scrolled("panel") == 0
    page.press("Escape")
    assert scrolled("panel") == 200
    page.click("#map")
    back(page)
    assert scrolled("panel") == 200
    click(page, "Dictionary")
    assert scrolled("entries") == 300


@pytest.mark.parametrize("tab", ["Map", "Dictionary", "Confusions"])
@in_every_browser
def test_the_keyboard_never_loses_its_focus(show, confused, tab):
    page = show(confused, f"#tab={tab}")
    name = page.texts("main button.row")[1]
    page.run("arguments[0].focus()", page.elements("main button.row")[1])
    for key in "t", "Enter", "t", "Escape":
        page.press(key)
        assert page.value("document.activeElement.tagName") == "BUTTON"
    assert page.text(":focus") == name


@in_every_browser
def test_a_change_of_theme_leaves_the_focus_on_its_button(show, confused):
    page = show(confused)
    page.press("Tab", "Tab", "t")
    assert page.text(":focus") == "Dictionary"


@in_every_browser
def test_captions_are_whole_on_a_laptop(show):
    names = ["vasemmalle", "nopeammin", "hitaammin"]
    som = ss.StringSOM(shape=(13, 9)).fit(["a", "b", "c"], names)
    page = show(plots.page(som), size=(1280, 800))
    page.run("""
        window.written = [];
        CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text);
    """)
    page.press("t")
    page.settle()
    assert set(page.value("written")) == {*names, *som.prototypes_}


@pytest.mark.parametrize("size", [(667, 375), (375, 667)])
@in_every_browser
def test_a_phone_has_room_for_the_map(show, confused, size):
    page = show(confused, size=size)
    box = page.box("#map")
    assert min(box["width"], box["height"]) > 250
    assert page.value("document.documentElement.scrollWidth") == size[0]


def colours_of(page, plot, places):
    """The colours of a canvas in its last row, at these parts of its width."""
    script = """
        const [canvas, places] = arguments;
        const pixel = (x) => canvas.getContext("2d").getImageData(x, canvas.height - 1, 1, 1).data;
        return places.map((place) => [...pixel(place * canvas.width)].slice(0, 3));
    """
    return [f"#{bytes(colour).hex()}" for colour in page.run(script, plot, places)]


@in_every_browser
def test_sequences_are_strips_in_the_colours_of_the_legend(show, lives):
    som = ss.StringSOM(shape=(1, 1)).fit(lives.strings, sample_weight=[1, 9, 1, 1, 1, 1, 1, 1])
    som.metadata.update(lives.som.metadata)
    page = show(plots.page(som, lives.strings[:3]), "#unit=0")
    assert page.texts("#legend button") == ["$tudy</b>", "in school", "work"]
    assert heading(page) == "in␣school×3 work×9"
    assert page.texts(".strips .axis span") == ["m1", "m7", "m12"]
    assert page.texts(".strips .count") == ["", "2×", "1×", ""]
    _, school, work = CATEGORIES[:3]
    drawn = [colours_of(page, plot, [0.1, 0.2, 0.9]) for plot in page.elements(".strips .plot")]
    assert drawn == [[school, school, work]] * 2 + [[school, work, work]]


@in_every_browser
def test_pointing_at_a_plot_names_the_step_and_its_states(show, lives):
    page = show(plots.page(lives.som, lives.strings))
    box = page.box("#panel .plot")
    page.point(box["x"] + box["width"] * 2.5 / 12, box["y"] + 5).perform()
    shares = "m3 · $tudy</b> 13% · in school 75% · work 13%"
    assert page.value("document.querySelector('#panel .plot').title") == shares


@in_every_browser
def test_a_state_in_the_legend_picks_out_its_units(show, lives):
    page = show(plots.page(lives.som, clusters=2))
    click(page, "work")
    having = sum("work" in prototype for prototype in lives.som.prototypes_)
    assert f"{having} units · with this state" in page.text("#panel")
    assert page.text("#legend :focus[aria-pressed=true]") == "work"
    click(page, "work")
    click(page, "Clusters")
    assert [name for name, _ in rows(page, "#panel")] == ["Cluster 1", "Cluster 2"]
