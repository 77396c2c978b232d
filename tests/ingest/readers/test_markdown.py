from datetime import date

import pytest

from ingest.readers import read
from ingest.sections import Table


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("---\ntitle: Time <em>off</em>\n---\n# Leave\nText", "Time off"),
        ("---\r\nTitle: Leave: a guide\r\n---\r\nText", "Leave: a guide"),
        ("---\ntitle: 2031\n---", "2031"),
        ("\ufeff# Leave\n\n## Sick days\nText", "Leave"),
        ("# Leave\nText\n# Travel\nText", "notes"),
        ("Text\n## Contact\nText", "notes"),
    ],
)
def test_the_title_is_the_front_matter_or_the_sole_top_heading_or_the_name(saved, source, title):
    assert read(saved("notes.MD", source)).title == title


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.md", "---\ndate: 2031-03-24\n---\nText", date(2031, 3, 24)),
        ("a(2031-03-24).md", "Text", date(2031, 3, 24)),
        ("a_20310324.md", "Text", date(2031, 3, 24)),
        ("a.md", "**Effective date:** March 24th, 2031", date(2031, 3, 24)),
        ("a.md", "Effective from 24 Mar 2031", date(2031, 3, 24)),
        ("a.md", "Effective date: 24/03/2031", date(2031, 3, 24)),
        ("a.md", "生效日期：2031年3月24日", date(2031, 3, 24)),
        ("a.md", "Effective date: 03/04/2031", None),
        ("a(2031-02-30).md", "The party is on 24 March 2031.", None),
    ],
)
def test_only_an_unambiguous_date_of_the_document_itself_dates_it(saved, name, source, expected):
    assert read(saved(name, source)).date == expected


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("See [the **form**](https://example.com/x).<!-- old -->", "See the form."),
        ('See [the form]({% page "/forms/" %}){{ site.mark }}.', "See the form."),
        (
            "{% note %}\nKeep receipts.\n{% endnote %}{% comment %}No{% endcomment %}",
            "Keep receipts.",
        ),
        ('Ask in {% channel "travel" %} first.', "Ask in travel first."),
        ('<div>\n    {% include "x.html" %}\n    <b>Room 4</b>\n</div>', "Room 4"),
        ("Type `{{ name }}` or <your name>.", "Type {{ name }} or <your name>."),
        ("Up to ~~38~~ 52 euros<sup>1</sup>", "Up to 52 euros¹"),
        ("Keep your\nreceipts.", "Keep your receipts."),
        ("请保留\n发票。", "请保留发票。"),
        ("3. Ask\n   first\n   - by mail\n4. Book", "3. Ask first\n  - by mail\n4. Book"),
        ("---\nNot front matter\n\n---", "Not front matter"),
    ],
)
def test_the_text_is_what_the_rendered_page_shows(saved, blocks, source, shown):
    assert blocks(saved("a.md", source)) == [shown]


def test_a_table_takes_the_caption_above_it_as_its_title(saved, blocks):
    path = saved("a.md", "Table 2: Rates\n\n| City | Rate |\n|--|--|\n| Leeds | 90 |")
    assert blocks(path) == [Table(("City", "Rate"), (("Leeds", "90"),), "Table 2: Rates")]


@pytest.mark.parametrize("name", ["手册.md", "手册.txt"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_chinese_article_is_a_section(saved, passages, name, gap):
    lines = ["第一章 休假", "第六条 年假七天。", "第六条规定的假期不得折现。", "第七条病假十天。"]
    found = passages(saved(name, gap.join(lines)))
    assert [(heading, text.replace("\n", "")) for heading, text in found] == [
        ("手册 > 第一章 休假 > 第六条", lines[1] + lines[2]),
        ("手册 > 第一章 休假 > 第七条", lines[3]),
    ]


def test_a_run_of_headings_with_nothing_under_them_is_one_passage(saved, passages):
    path = saved("a.md", "# Guide\n## One\n## Two\n## Three\nText")
    assert passages(path) == [("Guide", "One\nTwo"), ("Guide > Three", "Text")]


def test_a_star_that_multiplies_is_not_emphasis(saved, blocks):
    text = "Boxes of 2*3*4 or 30cm*40cm*50cm, *at most* **5*6**，每年*15*天"
    assert blocks(saved("a.md", text)) == [
        "Boxes of 2*3*4 or 30cm*40cm*50cm, at most 5*6，每年15天"
    ]


def test_front_matter_may_be_toml(saved):
    reading = read(saved("a.md", '+++\ntitle = "Leave"\ndate = 2031-03-24\n+++\n\n25 days.'))
    assert (reading.title, str(reading.date)) == ("Leave", "2031-03-24")
    assert reading.sections[0].blocks == ("25 days.",)
