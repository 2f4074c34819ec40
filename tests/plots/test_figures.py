import itertools
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path

import stringsom as ss
from stringsom import plots
from stringsom.lm import Tree
from stringsom.maps.grid import TOPOLOGIES, Grid
from stringsom.plots import views
from stringsom.plots.drawing import cells, colours
from stringsom.plots.drawing.lettering import SMALLEST_POINTS, Lettering
from stringsom.plots.spelling import shorten


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def boxes(ax, lines):
    renderer = FigureCanvasAgg(ax.figure).get_renderer()
    return [line.get_window_extent(renderer) for line in lines]


def area(polygons):
    x, y = np.moveaxis(polygons, -1, 0)
    return np.abs((x * np.roll(y, 1, -1) - y * np.roll(x, 1, -1)).sum(-1)) / 2


def test_the_u_matrix_has_a_cell_for_each_pair_of_neighbours_darker_with_distance(som, ax):
    assert plots.u_matrix(som, ax=ax) is ax
    walls = ax.collections[1]
    middles = [path.vertices[:-1].mean(0) for path in walls.get_paths()]
    assert middles == pytest.approx(som.positions_[som.grid_.edges].mean(1))
    distances = [ss.distance(*(som.prototypes_[u] for u in edge)) for edge in som.grid_.edges]
    lightness = walls.get_facecolor()[np.argsort(distances), 0]
    assert (np.diff(lightness) <= 0).all()
    assert lightness[0] > 0.9 > 0.2 > lightness[-1]


def test_each_prototype_is_written_inside_its_own_unit(towns, ax, lettering):
    som = ss.StringSOM(shape=(3, 4)).fit(towns.strings)
    lines = lettering(plots.u_matrix(som, ax=ax))
    assert [line.get_text() for line in lines] == som.prototypes_
    for box, cell in zip(boxes(ax, lines), cells.cells(som.grid_), strict=True):
        assert Path(ax.transData.transform(cell)).contains_points(box.corners()).all()


@pytest.mark.parametrize("side", [4, 14, 100])
def test_labels_stay_legible_and_apart_at_any_size(side, ax, lettering):
    grid, generator = Grid(side, side), np.random.default_rng(0)
    texts = [
        "".join(generator.choice([*"abcdewm "], generator.integers(1, 60)))
        for _ in range(len(grid))
    ]
    ax.set(xlim=(-1, side), ylim=(-1, side))
    ax.add_artist(Lettering(grid.positions, texts, generator.random(len(grid)), (0.8, 0.6)))
    lines = lettering(ax)
    assert len(lines) >= 12
    assert min(line.get_fontsize() for line in lines) >= SMALLEST_POINTS
    inked = [box.padded(-1.5) for box in boxes(ax, lines)]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(inked, 2))


def test_zooming_in_on_a_large_map_writes_every_unit(ax, lettering):
    grid = Grid(100, 100, "rectangular")
    ax.add_artist(
        Lettering(grid.positions, list(map(str, range(10_000))), np.ones(10_000), (0.8, 0.6))
    )
    ax.set(xlim=(9.5, 12.5), ylim=(0.5, 2.5))
    assert [line.get_text() for line in lettering(ax)] == ["110", "111", "112", "210", "211", "212"]


@given(st.text("ab ", max_size=30), st.integers(1, 20))
def test_shortening_keeps_a_start_and_an_end(text, length):
    head, dots, tail = shorten(text, length).partition("…")
    assert len(head + dots + tail) <= length
    assert text.startswith(head)
    assert text.endswith(tail)
    assert bool(dots) == (len(text) > length)


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_units_and_the_cells_between_them_tile_the_plane(topology):
    grid = Grid(3, 3, topology)
    around_middle = cells.walls(grid, 0.8)[(grid.edges == 4).any(1)]
    covered = area(cells.cells(grid, 0.8)[4]) + area(around_middle).sum() / 2
    assert covered == pytest.approx(1 if topology == "rectangular" else 0.75**0.5)


def test_hits_count_the_strings_given(som, ax, lettering):
    plots.hits(som, ["oulu", "oulu", "tampere"], [2, 1200, 7], ax=ax)
    assert sorted(line.get_text() for line in lettering(ax)) == ["1,202", "7"]


def test_a_pie_has_a_slice_the_size_of_each_class(som, ax):
    plots.class_shares(som, ["oulu"] * 4, ["a", "b", "b", "b"], ax=ax)
    first, second = (area(path.vertices) for path in ax.collections[-1].get_paths())
    assert second / first == pytest.approx(3, rel=0.01)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "b"]


def test_a_map_too_large_for_pies_is_paler_where_classes_mix(ax):
    som = ss.StringSOM(shape=(50, 1)).fit(["aaaa"] * 3 + ["zz"] * 3, [0, 0, 0, 0, 0, 1])
    faces = plots.class_shares(som, ax=ax).collections[0].get_facecolor()
    pure, mixed = faces[som.predict(["aaaa", "zz"])].sum(1)
    assert pure < mixed


def test_clusters_have_a_colour_each(som, ax):
    faces = plots.clusters(som, 3, ax=ax).collections[0].get_facecolor()
    assert len(np.unique(faces, axis=0)) == 3


def test_the_sammon_projection_keeps_distances_and_names_the_points(ax, lettering):
    plots.sammon(["a", "aaa", "aaaaaaaa", "a"], ax=ax)
    points = ax.collections[0].get_offsets()
    distances = sorted(np.hypot(*(a - b)) for a, b in itertools.combinations(points, 2))
    assert distances == pytest.approx([2, 5, 7], abs=0.1)
    assert {line.get_text() for line in lettering(ax)} == {"a", "aaa", "aaaaaaaa"}


def test_training_curves_follow_the_history(som, recognizer, ax):
    drawn = np.concatenate([line.get_ydata() for line in plots.training_curves(som, ax=ax).lines])
    assert drawn.tolist() == [record.quantization_error for record in som.history_]
    ax.clear()
    first = plots.training_curves(recognizer, ax=ax).lines[0]
    history = recognizer.history_
    assert first.get_ydata().tolist() == history.training_error.tolist()
    assert first.get_xdata().tolist() == [*range(1, len(history.training_error) + 1)]
    facts = plots.describe(recognizer)
    assert facts["held-out error"] == f"{history.validation_error[history.rounds - 1]:.1%}"
    assert facts["training error"] == f"{history.training_error[history.rounds - 1]:.1%}"


def test_the_confusion_matrix_has_true_classes_down(ax, lettering):
    model = ss.StringLVQ.from_dictionary({"go": ["GO"], "up": ["AP"]})
    result = ss.evaluate(model, ["GO"] * 5 + ["AP"], ["go"] * 2 + ["up"] * 4)
    plots.confusion_matrix(result, ax=ax)
    assert ax.artists[0].texts == ["2", "", "3", "1"]


def test_of_many_classes_the_confusion_matrix_keeps_those_with_errors(ax):
    words = [f"w{number:03}" for number in range(100)]
    model = ss.StringLVQ.from_dictionary({word: [word] for word in words})
    plots.confusion_matrix(ss.evaluate(model, [*words, "w098"], [*words, "w099"]), ax=ax)
    shown = [label.get_text() for label in ax.get_yticklabels()]
    assert (len(shown), shown[-2:]) == (45, ["w098", "w099"])


def test_a_common_error_is_darker_than_its_reverse(ax):
    model = ss.EditModel.from_pairs(["he11o", "wor1d", "1ive"] * 5, ["hello", "world", "live"] * 5)
    faces = plots.edit_costs(model, ax=ax).collections[0].get_array().sum(2)
    letter, digit = map([label.get_text() for label in ax.get_yticklabels()].index, "l1")
    assert faces[letter, digit] < faces[digit, letter] - 0.5


@pytest.mark.parametrize("metric", ["levenshtein", "osa", "feature", lambda a, b: 0])
def test_an_alignment_puts_each_symbol_under_its_own(metric, ax):
    plots.alignment("abcd", ["abd", "abxcd", "abd", "zbcd", "zbcd", "abd"], metric=metric, ax=ax)
    table = np.reshape([text or " " for text in ax.artists[0].texts], (4, 5))
    assert list(map("".join, table)) == ["ab cd", "ab –d", "zb cd", "abxcd"]


def test_rules_are_numbered_on_the_map_and_spelled_out(language_model, ax):
    top = next(iter(language_model.maps_.values())).top_rules()
    legend = plots.rules(language_model, ax=ax).get_legend().get_texts()
    assert len(legend) == len(top) > 0
    assert legend[0].get_text().startswith(f"1  {top[0].text}")


def test_a_tree_has_an_arrow_to_each_word_and_long_arcs_over_short_ones(ax):
    plots.tree(Tree(["a", "$b$", "c"], ["X", "Y", "Z"], [2, 2, -1]), ax=ax)
    words = [text for text in ax.texts if text.get_position()[1] == 0]
    arrows = [patch.get_path().vertices for patch in ax.patches]
    assert [arrow[-2, 0] for arrow in arrows] == pytest.approx(
        [w.get_position()[0] for w in words], abs=3
    )
    assert arrows[0][:, 1].max() > arrows[1][:, 1].max()


@pytest.mark.parametrize("kind", ["u-matrix", "classes", "sammon"])
def test_text_comes_out_as_typed(awkward, kind, tmp_path, recwarn):
    plots.save(awkward.som, tmp_path / "map.svg", kind)
    assert set(awkward.texts) <= set(svg_texts(tmp_path / "map.svg"))
    assert not recwarn.list, "a glyph is missing"


def test_class_names_on_axes_come_out_as_typed(awkward, tmp_path):
    model = ss.StringLVQ.from_dictionary({text: [text] for text in awkward.texts})
    plots.save(model, tmp_path / "errors.svg", "confusion", awkward.texts, awkward.texts)
    assert Counter(svg_texts(tmp_path / "errors.svg")) >= Counter(awkward.texts * 2)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_control_characters_leave_an_svg_file_well_formed(tmp_path):
    plots.save(ss.StringSOM(shape=(2, 1)).fit(["a\0b", "\x1b\n"]), tmp_path / "map.svg")
    assert {"a␀b", "␛␊"} <= set(svg_texts(tmp_path / "map.svg"))


@pytest.mark.parametrize(
    ("strings", "shape", "topology"),
    [
        ([""], (1, 1), "hexagonal"),
        (["same"] * 3, (1, 4), "hexagonal"),
        ([b"\xff\xe4", b"ab", b""], (4, 1), "rectangular"),
        ([(1, "two words"), (2.5,), ()], (2, 2), "rectangular"),
        (["ab" * 400, "ba" * 500], (2, 1), "hexagonal"),
    ],
)
def test_odd_maps_have_every_figure_and_a_page(strings, shape, topology, ax):
    som = ss.StringSOM(shape, topology=topology).fit(strings, range(len(strings)))
    for draw in (plots.u_matrix, plots.hits, plots.class_shares, plots.clusters, plots.sammon):
        draw(som, ax=ax)
    plots.alignment(som.prototypes_[0], strings, ax=ax)
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    assert np.asarray(canvas.buffer_rgba())[..., :3].min() < 100
    assert "NaN" not in plots.page(som, strings)
    assert plots.text_map(som).plain.strip()


def test_without_axes_a_figure_is_made_and_the_users_own_is_not_resized(som, ax):
    made = plots.hits(som)
    assert made.figure is pyplot.gcf()
    pyplot.close(made.figure)
    assert plots.hits(som, ax=ax).figure.get_size_inches().tolist() == [7, 5]


def test_a_dark_style_gets_light_text(ax, lettering):
    with pyplot.style.context("dark_background"):
        plots.sammon(["a", "bb"], ax=ax)
    assert {line.get_color() for line in lettering(ax)} == {(1, 1, 1)}


# Machado, Oliveira and Fernandes (2009), for linear RGB.
PROTANOPIA = [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]
DEUTERANOPIA = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]
TRITANOPIA = [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]]


@pytest.mark.parametrize("vision", [np.eye(3), PROTANOPIA, DEUTERANOPIA, TRITANOPIA])
def test_colours_differ_for_colour_blind_readers(vision):
    def seen(palette):
        return (colours.rgb(palette) ** 2.2 @ np.transpose(vision)).clip(0, 1) ** (1 / 2.2)

    pairs = itertools.combinations(seen(colours.CATEGORIES[:12]), 2)
    assert min(np.linalg.norm(a - b) for a, b in pairs) > 0.1
    for theme, direction in ("light", -1), ("dark", 1):
        for ramp in colours.RAMPS[theme].values():
            assert (direction * np.diff(seen(ramp) @ [0.3, 0.59, 0.11]) > 0.05).all()


def test_a_map_past_the_limit_is_refused_but_still_described(som, monkeypatch, ax):
    monkeypatch.setattr(views, "MAX_DRAWN_UNITS", 19)
    with pytest.raises(ss.LimitError, match="units to draw"):
        plots.u_matrix(som, ax=ax)
    assert plots.notebook_html(som) is None
    assert "oulu" in plots.text_map(som).plain


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda som, ax: plots.u_matrix(ss.StringSOM(), ax=ax), "not trained"),
        (lambda som, ax: plots.u_matrix(ss.Index(["a"]), ax=ax), "Index has no map"),
        (lambda som, ax: plots.u_matrix(som, labels=["a"], ax=ax), "need the strings"),
        (lambda som, ax: plots.hits(som, "oulu", ax=ax), "put it in a list"),
        (lambda som, ax: plots.hits(som, [["o", "u"]], ax=ax), "made of tokens"),
        (lambda som, ax: plots.class_shares(som, ["oulu"], ax=ax), "need labels"),
        (lambda som, ax: plots.sammon([], ax=ax), "no strings"),
        (lambda som, ax: plots.edit_costs(som, ax=ax), "no learned edit costs"),
        (lambda som, ax: plots.rules(som, ax=ax), "only a language model"),
        (lambda som, ax: plots.confusion_matrix(som, ax=ax), "stringsom.evaluate"),
        (lambda som, ax: plots.tree("a sentence", ax=ax), "parse"),
    ],
)
def test_mistakes_are_named(draw, message, som, ax):
    with pytest.raises(ss.StringSOMError, match=message):
        draw(som, ax)
