import numpy as np
import pytest
from matplotlib.colors import to_hex

import stringsom as ss
from stringsom import plots
from stringsom.plots.states import suit_strips
from stringsom.symbols.packing import pack


def legend(ax):
    """Each colour's name."""
    own = ax.get_legend()
    colours = [to_hex(patch.get_facecolor()) for patch in own.get_patches()]
    return dict(zip(colours, (text.get_text() for text in own.get_texts()), strict=True))


def read(ax, band):
    """A band as the legend explains it: rows of states, with None where it is blank."""
    pixels, names = np.asarray(ax.images[band].get_array()) / 255, legend(ax)
    return [[names.get(to_hex(pixel)) for pixel in row] for row in pixels]


@pytest.mark.parametrize(
    ("string", "suits"),
    [
        (["a"] * 5 + ["b"] * 5, True),
        (["page", "basket", "checkout"] * 3, True),
        (["V", "AA", "S", "EH", "M", "AA", "L", "EH"], False),
        ([f"word{number}" for number in range(60)], False),
        ("a" * 50, False),
    ],
)
def test_strips_are_for_long_strings_of_few_tokens(string, suits):
    assert suit_strips(pack([string])) == suits


def test_an_index_plot_has_each_sequence_as_thick_as_it_is_heavy(ax):
    strings = [["a", "*", "b"], ["b"], ["a", "a", "a"]]
    plots.sequences(strings, ["x", "x", "y"], [3, 1, 1], steps=["$1", "$2", "$3"], ax=ax)
    rows = read(ax, 0)
    assert (rows.count(["a", "* (missing)", "b"]), rows.count(["b", None, None])) == (750, 250)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x (n = 4)", "y (n = 1)"]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$1", "$2", "$3"]


def test_a_distribution_plot_has_each_state_by_its_share(ax):
    plots.state_shares([["a", "b"], ["a"], ["b", "b"]], weights=[5, 3, 2], ax=ax)
    first, second = zip(*read(ax, 0), strict=True)
    assert first == ("a",) * 800 + ("b",) * 200
    assert second == (None,) * 300 + ("b",) * 700


def test_rare_states_share_a_colour_and_one_long_sequence_squeezes_no_others(ax):
    strings = [[state] * 10 for state in range(30) for _ in range(31 - state)] + [[0] * 5000]
    plots.sequences(strings, ax=ax)
    assert list(legend(ax).values()) == [*map(str, range(24)), "6 others"]
    assert ax.get_title("right") == "the first 20 of 5,000 steps"


def test_a_map_has_its_prototypes_as_strips(lives, ax):
    plots.u_matrix(lives.som, ax=ax)
    spells, names = ax.collections[-1], legend(ax)
    drawn = [
        names[to_hex(colour)]
        for path, colour in zip(spells.get_paths(), spells.get_facecolors(), strict=True)
        for _ in range(round(12 * np.ptp(path.vertices[:, 0]) / 0.76))
    ]
    assert drawn == [state for prototype in lives.som.prototypes_ for state in prototype]


@pytest.mark.parametrize(
    ("kind", "subject", "title"),
    [
        ("sequences", 2, "8 sequences, by cluster of units"),
        ("states", None, "The share of each state in 8 sequences"),
        ("alignment", None, "Unit "),
        ("clusters", 2, "Clusters of units: 2"),
    ],
)
def test_a_map_of_sequences_gives_each_figure(lives, tmp_path, kind, subject, title):
    plots.save(lives.som, tmp_path / "figure.svg", kind, lives.strings, of=subject)
    drawing = (tmp_path / "figure.svg").read_text("utf-8")
    assert title in drawing
    assert "$tudy&lt;/b&gt;" in drawing


def test_a_terminal_has_a_letter_for_each_state(lives):
    *rows, key = plots.text_map(lives.som).plain.splitlines()
    assert key.strip() == "a $tudy</b>  b in school  c work"
    names = {"a": "$tudy</b>", "b": "in school", "c": "work"}
    assert [
        list(map(names.get, strip)) for strip in " ".join(rows).split()
    ] == lives.som.prototypes_


def test_a_figure_refuses_more_groups_than_it_has_room_for(ax):
    with pytest.raises(ss.StringSOMError, match="number of groups"):
        plots.sequences([["a"]] * 41, range(41), ax=ax)
