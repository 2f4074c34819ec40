import bz2
import gzip
import io
import lzma
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import stringsom as ss
from stringsom.formats import text
from stringsom.formats.text import open_input

LINES = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff")))


def lines_of(folder, content, encoding=None):
    (folder / "input").write_bytes(content)
    with open_input(folder / "input", encoding) as file:
        return list(file)


@given(
    lines=LINES,
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    compress=st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress]),
    block=st.sampled_from([1, 2, 7, 1000]),
)
def test_lines_survive_any_saving_and_any_block_size(
    tmp_path, monkeypatch, lines, newline, encoding, compress, block
):
    monkeypatch.setattr(text, "_BLOCK_BYTES", block)
    lines = ["first", *lines]
    content = "".join(line + newline for line in lines).encode(encoding)
    assert lines_of(tmp_path, compress(content)) == lines


def test_the_last_line_needs_no_line_end(tmp_path):
    assert lines_of(tmp_path, b"a\nb") == ["a", "b"]
    assert lines_of(tmp_path, b"") == []


def test_a_dash_is_standard_input(monkeypatch):
    stream = io.BufferedReader(io.BytesIO(gzip.compress("käy\n".encode())))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    with open_input("-") as file:
        assert (file.name, list(file)) == ("standard input", ["käy"])


def test_another_encoding_is_named_and_never_guessed(tmp_path):
    content = "on\nkäy\n".encode("cp1252")
    with pytest.raises(ss.FormatError, match=r"line 2: .* not utf-8 .* --encoding"):
        lines_of(tmp_path, content)
    assert lines_of(tmp_path, content, "cp1252") == ["on", "käy"]


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13"])
def test_an_unknown_encoding_is_refused(tmp_path, encoding):
    with pytest.raises(ss.InputError, match="unknown encoding"):
        lines_of(tmp_path, b"a\n", encoding)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_that_is_cut_short_is_reported(tmp_path, compress):
    with pytest.raises(ss.FormatError, match="damaged or cut short"):
        lines_of(tmp_path, compress(b"some text\n" * 100)[:-6])


def test_a_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_DECOMPRESSED_BYTES", 1000)
    content = b"a\n" * 500_000
    with pytest.raises(ss.LimitError, match="expands"):
        lines_of(tmp_path, gzip.compress(content))
    assert len(lines_of(tmp_path, content)) == 500_000


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_CHARS", 1000)
    with pytest.raises(ss.LimitError, match="line 2"):
        lines_of(tmp_path, b"a\n" + b"b" * 2000)


@pytest.mark.parametrize(
    ("content", "kind"),
    [(b"%PDF-1.7\n", "PDF"), (b"\x89PNG\r\n", "picture"), (b"RIFF\0\0\0\0WAVEfmt ", "recording")],
)
def test_a_binary_file_is_named_for_what_it_is(tmp_path, content, kind):
    with pytest.raises(ss.FormatError, match=kind):
        lines_of(tmp_path, content)


def test_a_missing_file_is_reported(tmp_path):
    with (
        pytest.raises(ss.FileError, match=r"cannot read .*absent"),
        open_input(tmp_path / "absent"),
    ):
        pass


@pytest.mark.parametrize("block", [3, 1000])
def test_exact_blocks_keep_line_ends(save, monkeypatch, block):
    monkeypatch.setattr(text, "_BLOCK_BYTES", block)
    content = "a\r\nbc\rd\n\r\ne".encode("utf-16")
    with open_input(save("input", content)) as file:
        assert file.first_block.startswith("a\n")
        assert (
            file.byte_order_mark + "".join(file.blocks(exact=True)).encode(file.encoding) == content
        )
