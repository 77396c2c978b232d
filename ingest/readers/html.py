"""A web page, without the navigation around its content."""

import re

from lxml.html import HtmlElement

from ingest.readers import markup, trees
from ingest.readers.outline import Content, Heading
from ingest.readers.text import plain_text

# An element merely named like navigation is taken for it when this much of its text is links.
LINK_SHARE = 0.5

_NAVIGATION = """
    .//nav | .//dialog | .//*[@role='navigation' or @role='search' or @role='banner'
    or @role='contentinfo' or @role='dialog' or @role='menu' or @role='menubar']
    | (.//header[not(.//h1) or .//nav] | .//footer)
      [not(ancestor::main or ancestor::article or ancestor::section or ancestor::blockquote)]
    | .//button[not(@aria-expanded or ancestor::h2 or ancestor::h3 or ancestor::h4)]
"""
_NAVIGATION_NAME = re.compile(
    r"(?i)(?<![a-z])(?:(?:top|side|main|site|sub)?(?:nav(?:bar|box|igation)?|menu)|sidebar|aside"
    r"|breadcrumbs?|toc|footer|header|pagination|pager|skip|editsection|headerlink)(?![a-z])"
)
_COOKIE_NOTICE = re.compile(r"(?i)cookie[-_]?(?:banner|bar|consent|notice)")


def read(data: bytes) -> Content:
    page = markup.parse(plain_text(data))
    mains = page.xpath("//main | //*[@role='main']")
    content = max(mains, key=_length, default=page)
    if not _length(content):
        content = page
    for element in content.xpath(_NAVIGATION):
        element.drop_tree()
    # A wrapper such as <div class="has-sidebar"> may be named after what stands beside it.
    for element in content.xpath(".//aside | .//*[@class or @id][not(self::body or .//h1)]"):
        if _is_navigation(element):
            element.drop_tree()
    parts = markup.parts(content)
    tops = [part for part in parts if isinstance(part, Heading) and part.level == 1]
    tab_title = " ".join(page.findtext("head/title", "").split())
    # A <title> usually adds the site's name, so a sole top heading is the better one.
    return Content(parts, tops[0].text if len(tops) == 1 else tab_title if parts else "")


def _is_navigation(element: HtmlElement) -> bool:
    names = f"{trees.name(element)} {element.get('class', '')} {element.get('id', '')}"
    if _COOKIE_NOTICE.search(names):
        return True
    if not _NAVIGATION_NAME.search(names) or element.xpath(
        "self::a[parent::h2 or parent::h3][string-length() > 2]"
    ):
        return False
    return sum(map(_length, element.iter("a"))) >= LINK_SHARE * _length(element) > 0


def _length(element: HtmlElement) -> int:
    return len(re.sub(r"\s", "", element.text_content()))
