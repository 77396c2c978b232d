import os
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from ingest import limits
from ingest.readers import read
from ingest.sections import UnreadableError

OLD_OFFICE = b"\xd0\xcf\x11\xe0" + bytes(100)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "", "is empty"),
        ("a.txt", " \n\n", "is empty"),
        ("a.md", "<!-- soon -->", "is empty"),
        ("a.html", "<title>App</title><script>start()</script>", "is empty"),
        ("a.csv", ",,\n", "is empty"),
        ("a.DOC", "x", r"unsupported format; save it as \.docx"),
        ("a", "x", "unsupported format"),
        ("a.pdf", "%PDF-1.7 broken off", "damaged"),
        ("a.docx", "PK broken off", "damaged"),
        ("a.epub", "x", "damaged"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.pptx", OLD_OFFICE, "97-2003"),
        ("a.xlsx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.html", "<div>" * 5000 + "Text", "nested"),
        ("a.md", ">" * 5000 + " Text", "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_named_for_what_it_is(saved, name, content, message):
    with pytest.raises(UnreadableError, match=message):
        read(saved(name, content))


def test_a_missing_file_and_a_pipe_are_problems_not_crashes_or_hangs(tmp_path):
    with pytest.raises(UnreadableError, match="can't be opened"):
        read(tmp_path / "a.md")
    os.mkfifo(tmp_path / "a.md")
    with pytest.raises(UnreadableError, match="not an ordinary file"):
        read(tmp_path / "a.md")


@pytest.mark.parametrize(
    ("name", "limit"), [("a.txt", limits.TEXT_BYTES), ("a.pdf", limits.FILE_BYTES)]
)
def test_an_oversized_file_is_refused(saved, name, limit):
    path = saved(name, "")
    os.truncate(path, limit + 1)
    with pytest.raises(UnreadableError, match="over the limit"):
        read(path)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with ZipFile(tmp_path / "a.docx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(limits.MEGABYTE + 1))
    with pytest.raises(UnreadableError, match="unpacks to over the limit of 1 MB"):
        read(tmp_path / "a.docx")


def test_nesting_up_to_the_limit_is_read(saved, blocks):
    assert blocks(saved("a.html", "<div>" * (limits.NESTING - 5) + "Text")) == ["Text"]


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx"])
def test_strict_open_xml_is_named_rather_than_called_damaged(tmp_path, name):
    with ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("_rels/.rels", '<r Type="http://purl.oclc.org/ooxml/officeDocument"/>')
    with pytest.raises(UnreadableError, match="Strict Open XML"):
        read(tmp_path / name)
