import gzip
import json
import math
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stringsom import FormatError, StringSOMError
from stringsom.formats import ReadOptions, read_hypotheses
from stringsom.formats.hypotheses.nbest import format_list
from stringsom.lm import NBest

ON_LINKS = """# A comment
VERSION=1.0
UTTERANCE=u1
lmscale=2 wdpenalty=-1 vocab=/some/file
N=4 L=5
I=0 t=0.0
I=1 t=0.1
I=2 t=0.5
I=3 t=0.9
J=0 S=0 E=1 W=!ENTER a=-2
J=1 S=1 E=2 W=cat(2) v=1 a=-10 l=-1
J=2 S=1 E=2 W="a cap" a=-8 l=-3 x=unknown
J=3 S=2 E=3 W=[NOISE] a=-4
J=4 S=2 E=3 W=\\'\\305\\274 a=-6 l=-1
"""
ON_NODES = """VERSION=1.1 UTTERANCE='u 2' base=10
NODES=5 LINKS=5
I=4 time=0 WORD=the
I=0 time=1 WORD=</s>
I=2 WORD='em  # An unclosed quotation mark is a letter.
I=1 WORD=!NULL
I=3 WORD=<sil>
J=0 START=2 END=0 acoustic=-1 language=-1
J=1 START=4 END=2 acoustic=-1
J=2 START=4 END=1 acoustic=-2
J=3 START=1 END=3 acoustic=-2
J=4 START=3 END=0
"""
COMPACT = "u1 \n0 1 1 1,10,1_1\n0 1 2 2,20,\n1 2 0 0,10,3\n2 0.5,0,\n1 3,0,\n\nempty \n\n"
PLAIN = "u1\n0\t1\t7\t1\t1,10\n0 1 7 2 2,20\n1 2 3 0 0,10\n2 3 3 0\n3 0.5,0\n1 3,0\n\nempty\n"
SPELLED = (
    COMPACT.replace("0 1 1", "0 1 cat").replace("0 1 2", "0 1 cap").replace("2 0 0", "2 <eps> 0")
)
JSON_LINES = '{"id": 7, "hypotheses": [{"text": "a b", "score": -2}, {"text": "a", "score": -1}]}\n'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "words.txt").write_text("<eps> 0\ncat 1\ncap 2\n")

    def read(content, **options):
        (tmp_path / "input").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        found = read_hypotheses(tmp_path / "input", options=ReadOptions(**options))
        lists = [item if isinstance(item, NBest) else item.nbest(99) for item in found]
        return {i.id: dict(zip(i.texts, i.scores.round(9).tolist(), strict=True)) for i in lists}

    return read


def test_slf_with_words_on_links_applies_its_scales_and_penalty(read):
    expected = {"cat": -9.5, "a cap": -10.5, "cat 'ż": -12, "a cap 'ż": -13}
    assert read(ON_LINKS) == {"u1": expected}
    assert read(ON_LINKS, acoustic_scale=1, lm_scale=0)["u1"]["a cap"] == -14.5


def test_slf_with_words_on_nodes_long_names_and_a_base(read):
    expected = {"the 'em": -3 * math.log(10), "the": -4 * math.log(10)}
    assert read(ON_NODES)["u 2"] == pytest.approx(expected)


def test_slf_with_probabilities_and_no_node_lines(read):
    text = "base=0\nN=2 L=3\nJ=0 S=0 E=1 W=a a=0.5\nJ=1 S=0 E=1 W=b l=0.25\nJ=2 S=0 E=1 W=c a=0"
    assert read(text)["input"] == pytest.approx({"a": math.log(0.5), "b": math.log(0.25)})


def test_one_file_may_hold_several_lattices(read):
    assert read(ON_LINKS + ON_NODES) == read(ON_LINKS) | read(ON_NODES)


@pytest.mark.parametrize("text", [COMPACT, PLAIN, SPELLED], ids=["compact", "plain", "spelled"])
def test_kaldi_lattices_in_each_form(read, text):
    assert read(text) == {"u1": {"cat": -3.5, "cap": -5.5}, "empty": {"": 0}}


@pytest.mark.parametrize("text", [ON_LINKS, COMPACT, JSON_LINES], ids=["slf", "kaldi", "json"])
def test_other_ways_of_saving_give_the_same_result(read, text):
    assert read(gzip.compress(text.encode())) == read(text)
    assert read(("\n" + text).rstrip().replace("\n", " \r\n").encode("utf-16")) == read(text)


def test_kaldi_lists_with_costs_and_references(read, tmp_path):
    files = {
        "lm_costs": "u-1-1 1\nu-1-2 2\nv-1 0\n",
        "acoustic_costs": "u-1-1 30\nu-1-2 10\nv-1 0\n",
    }
    options = {name: tmp_path / name for name in (*files, "references")}
    for name, text in (files | {"references": "u-1 the cat\n"}).items():
        options[name].write_text(text)
    expected = {"u-1": {"cat cap": -4, "cap": -3}, "v": {"": 0}}
    assert read("u-1-1 1 2\nu-1-2 2\nv-1\n", **options) == expected
    assert read("u-1-1 cat cap\nu-1-2 cap <sil>\nv-1\n", **options) == expected
    found = read_hypotheses(tmp_path / "input", options=ReadOptions(**options))
    assert [item.reference for item in found] == ["the cat", None]
    with pytest.raises(FormatError, match="expected the cost of w-1, found u-1-1"):
        read("w-1 1\n", **options)


def test_probabilities_are_never_silently_read_as_logarithms(read):
    text = JSON_LINES.replace("-2", "1e-20").replace("-1", "0.5")
    with pytest.warns(UserWarning, match="read as probabilities"):
        assert read(text)["7"] == pytest.approx({"a b": math.log(1e-20), "a": math.log(0.5)})
    with warnings.catch_warnings(action="error"):
        assert read(text, scores="log")["7"]["a"] == 0.5
        assert read(text + JSON_LINES.replace("7", "8"))["7"]["a"] == 0.5
    with pytest.raises(FormatError, match="not probabilities"):
        read(JSON_LINES, scores="probability")


@given(st.dictionaries(st.text(), st.floats(-1e9, -1), min_size=1), st.text())
def test_a_written_list_reads_back(tmp_path, scores, reference):
    (tmp_path / "l").write_bytes(
        format_list(NBest("u", [*scores], [*scores.values()], reference)).encode()
    )
    (found,) = read_hypotheses(tmp_path / "l")
    assert (found.texts, found.scores.tolist(), found.reference) == (
        [*scores],
        [*scores.values()],
        reference,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ON_LINKS.replace("J=3 S=2 E=3", "J=3 S=2 E=1"), "cycle"),
        (ON_LINKS.replace("J=3 S=2 E=3", "J=3 S=2 E=9"), "dangling link: there is no node 9"),
        (ON_NODES.replace("START=3 END=0", "START=4 END=0"), "dangling link: nodes 0 and 3"),
        (ON_LINKS[: ON_LINKS.index("J=4")], "cut short"),
        (ON_LINKS.replace("a=-10", "a=ten"), "line 11: expected a number"),
        ("SUBLAT=x\n" + ON_LINKS, "sub-lattices"),
        (COMPACT.replace("2 0.5,0,", "2 0 1 0,0,"), "cycle"),
        (COMPACT.replace("2 0.5,0,\n", ""), "state 2 has no arcs"),
        (COMPACT.replace("0 1 2", "0 1 5"), "the word 5"),
        (b"u1 \xd6\xfd\xb2~\x06\0\0\0vector", "lattice-copy ark:"),
        ("Frames 298\nNodes 329\n", "outlatfmt htk"),
        ("u-1 cat\nu-2 cap\n", "--lm-costs"),
        ("Just some text.\nAnd more.\n", "does not look like n-best lists"),
        (json.dumps(json.loads(JSON_LINES), indent=1), "one list a line"),
        (JSON_LINES + JSON_LINES.replace('"score": -1', '"cost": 1'), "line 2: 'score' is missing"),
        (JSON_LINES.replace("-1", "NaN"), "finite"),
        (JSON_LINES.replace("-1", "null"), "finite"),
        (JSON_LINES.replace('"a"', '"\\ud800"'), "line 1"),
    ],
)
def test_a_faulty_file_is_explained(read, content, message):
    with pytest.raises(FormatError, match=message):
        read(content)


@settings(max_examples=300)
@given(st.sampled_from([ON_LINKS, ON_NODES, COMPACT, PLAIN, JSON_LINES]), st.data())
@pytest.mark.filterwarnings("ignore:.*probabilities")
def test_a_damaged_file_reads_or_gives_our_error(read, text, data):
    start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 6))
    patch = data.draw(st.text('0129-=,e \n"\\[]{', max_size=3))
    try:
        found = read(text[:start] + patch + text[start + length :])
    except StringSOMError:
        return
    assert all(np.isfinite([*scores.values()]).all() for scores in found.values())


def test_real_lattices_give_their_sentences(data_dir, model):
    folder = data_dir / "lattices"
    patterns = "*/*.slf", "**/*.lat.gz", "kaldi/*compact*.txt", "theanolm/*.lat"
    lattices = list(read_hypotheses(*(path for p in patterns for path in sorted(folder.glob(p)))))
    assert len(lattices) == 20
    for result in model.rescore(lattices):
        assert result.text
        assert not set("!<[\\") & set("".join(result.nbest.texts))
    # The same decoding, as pocketsphinx, Kaldi and its converter to SLF wrote it.
    paths = [
        *folder.glob("**/*0880.slf"),
        *folder.glob("**/*0880.lat.gz"),
        *folder.glob("*/*compact*"),
    ]
    options = ReadOptions(acoustic_scale=1)
    best = [next(read_hypotheses(path, options=options)).nbest(1).texts[0] for path in paths]
    assert (len(best), len(set(best))) == (6, 1)


@pytest.mark.parametrize("name", ["compact.txt", "compact-words.txt", "noncompact.txt"])
def test_our_ten_best_are_kaldis(data_dir, name):
    folder = data_dir / "lattices" / "kaldi"
    costs = ReadOptions(
        lm_costs=folder / "nbest.lmcost.txt", acoustic_costs=folder / "nbest.accost.txt"
    )
    kaldis = read_hypotheses(folder / "nbest.words.txt", options=costs)
    for theirs, lattice in zip(kaldis, read_hypotheses(folder / name), strict=True):
        ours = lattice.nbest(12)  # Homophones tie, also for the tenth place.
        assert ours.scores[:10] == pytest.approx(theirs.scores, abs=1e-3)
        scores = dict(zip(ours.texts, ours.scores, strict=True))
        assert [scores[text] for text in theirs.texts] == pytest.approx(theirs.scores, abs=1e-3)
