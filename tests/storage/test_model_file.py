import errno
import json
import os
import pickle
import signal
import subprocess
import sys
from pkgutil import resolve_name

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.storage import container
from stringsom.storage.atomic import atomic_write, check_writable
from stringsom.storage.parts import PARTS, WITHOUT_TRAINING
from stringsom.symbols.packing import pack

plain_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.integers(), inner),
    max_leaves=8,
)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "map.som"
    ss.StringSOM((3, 2)).fit(["ab", "abc", "x"], list("ppq")).save(path)
    return path


@given(plain_values)
def test_plain_values_come_back_as_they_were(tmp_path, value):
    model = pack(["a"])
    model.metadata["value"] = value
    model.save(tmp_path / "model")
    assert ss.load(tmp_path / "model").metadata == {"value": value}


def test_the_file_is_ordinary_safetensors(saved):
    assert "model" in json.loads(safetensors.numpy.load_file(saved)["document"].tobytes())


@given(st.data())
def test_a_truncated_or_altered_file_is_refused(saved, data):
    content, damaged = saved.read_bytes(), saved.with_suffix(".damaged")
    place = data.draw(st.integers(0, len(content) - 1))
    flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
    for version in (content[:place], flipped):
        damaged.write_bytes(version)
        with pytest.raises(ss.ModelFileError, match=r"map\.damaged"):
            ss.load(damaged)


def test_any_array_out_of_range_is_refused_despite_a_right_checksum(saved):
    document, arrays = container.read_container(saved)
    for name, array in arrays.items():
        container.write_container(saved, document, {**arrays, name: np.full_like(array, -7)})
        with pytest.raises(ss.ModelFileError, match="cannot be opened"):
            ss.load(saved)


def test_a_newer_file_asks_for_an_upgrade(saved, monkeypatch):
    model = ss.load(saved)
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT_VERSION", container.FORMAT_VERSION + 1)
        model.save(saved)
    with pytest.raises(ss.ModelFileError, match="newer"):
        ss.load(saved)


def test_a_pickle_or_a_missing_file_is_named_for_what_it_is(tmp_path):
    with pytest.raises(ss.InputTypeError, match="path"):
        ss.load(None)
    with pytest.raises(ss.FileError, match="No such file"):
        ss.load(tmp_path / "model")
    (tmp_path / "model").write_bytes(pickle.dumps(["anything"]))
    with pytest.raises(ss.ModelFileError, match="not a stringsom model"):
        ss.load(tmp_path / "model")


def test_a_function_metric_is_not_saved(saved):
    before = saved.read_bytes()
    with pytest.raises(ss.InputTypeError, match="pickle"):
        ss.StringSOM((1, 1), metric=lambda a, b: 1).fit(["a"]).save(saved)
    assert saved.read_bytes() == before


class Doubled(ss.Levenshtein):
    def table(self, queries, references):
        return 2 * super().table(queries, references)


class Own(ss.Metric):
    def scanner(self, references):
        return lambda queries, out, first_column: out.fill(0)


class OwnMap(ss.StringSOM):
    pass


@pytest.mark.parametrize(
    "make",
    [
        lambda: ss.StringSOM((1, 1), metric=Doubled()).fit(["a"]),
        lambda: ss.Index(["a"], Own()),
        lambda: OwnMap((1, 1)).fit(["a"]),
    ],
)
def test_a_users_own_class_is_not_saved_as_another(make, tmp_path):
    with pytest.raises(ss.InputTypeError, match=r"(Doubled|Own|OwnMap) cannot be saved"):
        make().save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "reported"),
    [
        (OSError(errno.ENOSPC, "No space left"), ss.FileError),
        (KeyboardInterrupt, KeyboardInterrupt),
    ],
)
def test_a_full_disk_or_ctrl_c_leaves_the_earlier_file(saved, monkeypatch, fault, reported):
    def fail(_):
        raise fault

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(reported):
        pack(["other"]).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_kill_while_writing_leaves_the_earlier_file_and_no_lasting_draft(saved):
    before = saved.read_bytes()
    program = f"""
import os
from stringsom.storage.atomic import atomic_write
with atomic_write({str(saved)!r}) as stream:
    stream.write(b"half")
    stream.flush()
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    assert saved.read_bytes() == before
    with atomic_write(saved):
        with atomic_write(saved):  # It must leave the draft of a living process alone.
            pass
        assert len(list(saved.parent.iterdir())) == 2
    assert list(saved.parent.iterdir()) == [saved]


def test_replacing_a_file_keeps_its_links_and_permissions(saved):
    saved.chmod(0o600)
    link = saved.with_name("link")
    link.symlink_to(saved)
    with atomic_write(link) as stream:
        stream.write(b"new")
    assert (saved.read_bytes(), saved.stat().st_mode & 0o777) == (b"new", 0o600)


def test_outputs_that_cannot_or_must_not_be_written_are_refused(saved):
    for path, reason in [
        (saved, "input"),
        (saved.parent, "a folder"),
        (saved.with_name("a") / "b", "no folder"),
    ]:
        with pytest.raises(ss.FileError, match=reason):
            check_writable(path, [saved])


def test_every_name_of_a_part_leads_to_its_own_class():
    classes = {name: resolve_name(f"stringsom.{place}") for name, place in PARTS.items()}
    assert {f"stringsom.{place}" for place in PARTS.values()} == {
        f"{part.__module__}:{part.__name__}" for part in classes.values()
    }
    for name, place in WITHOUT_TRAINING.items():
        assert issubclass(classes[name], resolve_name(f"stringsom.{place}"))
