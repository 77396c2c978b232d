from zipfile import ZipFile

import pytest

from ingest.readers import read
from ingest.sections import Table, UnreadableError


def test_a_page_loses_its_navigation_and_keeps_its_content(saved, passages):
    page = """<title>Leave | Intranet</title><script>track()</script>
    <header>Intranet</header><nav>Home</nav><div class="side-menu"><a href="/">Pay</a></div>
    <div id="cookie-banner">We use cookies</div>
    <div class="has-sidebar"><h1>Leave<a class="headerlink" href="#">¶</a></h1>
    <p>25 days.<span hidden>30 days.</span></p><aside>Ask early.</aside>
    <button aria-expanded="false" id="q">Carry over?</button>
    <div hidden aria-labelledby="q">Five days.</div></div><footer>Imprint</footer>"""
    expected = "25 days.\n\nAsk early.\n\nCarry over?\n\nFive days."
    assert passages(saved("a.html", page)) == [("Leave", expected)]


def test_merged_cells_name_every_row_and_column_they_cover(saved, blocks):
    page = """<table><caption>Rates</caption>
    <tr><th rowspan=2>Country<th rowspan=2>City<th colspan=2>Hotel<tr><th>Summer<th>Winter
    <tr><td rowspan=2>UK<td>Leeds<td>90<td>70<tr><td>York<td colspan=2>80</table>"""
    columns = ("Country", "City", "Hotel Summer", "Hotel Winter")
    rows = (("UK", "Leeds", "90", "70"), ("UK", "York", "80", "80"))
    assert blocks(saved("a.html", page)) == [Table(columns, rows, "Rates")]


def test_a_band_across_a_table_titles_the_rows_under_it(saved, blocks):
    page = """<table><tr><th>City<th>Rate<tr><td colspan=2>UK<tr><td>Leeds<td>90
    <tr><td colspan=2>China<tr><td>Wuhan<td>60</table>"""
    assert blocks(saved("a.html", page)) == [
        Table(("City", "Rate"), (("Leeds", "90"),), "UK"),
        Table(("City", "Rate"), (("Wuhan", "60"),), "China"),
    ]


def test_a_table_of_labelled_values_has_no_column_names(saved, blocks):
    page = "<table><tr><th>Floor<td>4<tr><th>Phone<td>201</table>"
    assert blocks(saved("a.html", page)) == [Table(("", ""), (("Floor", "4"), ("Phone", "201")))]


def test_a_table_that_only_arranges_the_page_is_read_as_prose(saved, passages):
    page = "<table><tr><td>Welcome<td><h1>Leave</h1><ol type=a><li>Ask<li>Go</ol></table>"
    assert passages(saved("a.htm", page)) == [("Leave", "Welcome"), ("Leave", "a. Ask\nb. Go")]


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "a.epub"
    with ZipFile(path, "w") as archive:
        archive.writestr(
            "META-INF/container.xml", '<container><rootfile full-path="b/c.opf"/></container>'
        )
        archive.writestr(
            "b/c.opf",
            """<package><metadata><title>Guide</title></metadata><manifest>
            <item id="a" href="a%20b.xhtml" media-type="application/xhtml+xml"/>
            <item id="z" href="../z.xhtml" media-type="application/xhtml+xml"/></manifest>
            <spine><itemref idref="z"/><itemref idref="a"/></spine></package>""",
        )
        archive.writestr("b/a b.xhtml", "<html><body><h1>Pay</h1><p>Monthly.</p></body></html>")
        archive.writestr(
            "z.xhtml",
            '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head>'
            "<body><h1>Leave</h1><p>25 days.</p></body></html>",
        )
    return path


def test_a_book_is_read_in_the_order_of_its_spine(book, passages):
    assert passages(book) == [("Guide > Leave", "25 days."), ("Guide > Pay", "Monthly.")]


def test_a_book_with_encrypted_chapters_is_named_as_locked(book):
    with ZipFile(book, "a") as archive:
        archive.writestr("META-INF/encryption.xml", '<e><CipherReference URI="z.xhtml"/></e>')
    with pytest.raises(UnreadableError, match="DRM"):
        read(book)
