import textwrap

import pytest

from ingest.readers import read

CHINESE = "早班车七点四十分从公司南门发车，途经瞭望台和㙟头村，请各位员工提前五分钟到站等候。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_any_usual_encoding_gives_the_same_text(saved, blocks, encoding):
    assert blocks(saved("a.txt", CHINESE.encode(encoding))) == [CHINESE]


@pytest.mark.parametrize(
    ("paragraph", "width"),
    [
        ("Send each claim to the Travel Desk in Leeds by the end of March " * 4 + "2031.", 60),
        (CHINESE, 22),
    ],
)
def test_wrapped_lines_are_rejoined(saved, blocks, paragraph, width):
    assert blocks(saved("a.txt", "\r\n".join(textwrap.wrap(paragraph, width)))) == [paragraph]


def test_short_lines_and_list_items_stay_apart(saved, blocks):
    lines = "Bring these on your first day, in the original and a copy\n- passport\nLeeds\nYork"
    assert blocks(saved("a.txt", lines)) == [lines]


def test_an_underlined_line_is_a_heading(saved):
    assert read(saved("a.txt", "Parking\n=======\nUse bay 4.")).title == "Parking"


def test_a_terminals_colour_codes_are_left_out(saved, blocks):
    assert blocks(saved("a.txt", "\x1b[1;32mUse bay 4.\x1b[0m")) == ["Use bay 4."]
