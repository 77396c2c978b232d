"""Markdown, rendered to HTML and read as the page that it becomes."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from html import escape

import yaml
from lxml.html.defs import tags
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ingest import limits
from ingest.readers import markup
from ingest.readers.dates import first_date
from ingest.readers.lines import opens_item
from ingest.readers.outline import Content
from ingest.readers.text import plain_text

_FRONT_MATTER = re.compile(r"(?s)\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_FRONT_MATTER = re.compile(r"(?s)\A\s*\+\+\+[ \t]*\n(.*?\n)??\+\+\+[ \t]*(?:\n|\Z)")
_DATE_KEYS = ("effective_date", "effective", "date", "updated", "last_updated")
# Code and {% raw %} come first, because what looks like a tag inside them is shown as it is.
_TEMPLATE = re.compile(
    r"(?ms)(?P<code>^ *```.*?^ *```|`[^`\n]+`)"
    r"|\{%-?\s*raw\s*-?%\}(?P<raw>.*?)\{%-?\s*endraw\s*-?%\}"
    r"|\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}"
    r"|\{%(?P<tag>.{0,1000}?)%\}|\{\{[^\n]{0,1000}?\}\}|\{#[^\n]{0,1000}?#?\}|\{:[^\n]{0,200}?\}"
)
_RAW_MARK = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")
_NAMING_TAG = re.compile(r"""-?\s*\w+\s+(?:["'][^"']*["']\s+)?["']([^"'/.]+)["']\s*-?""")
_TIMES_SIGN = re.compile(r"(?<=[0-9A-Za-z%])\*(?=\d)")
# Marks a line that held only a tag. Left blank, it would end the HTML block around it.
_GAP = "\u2060"
_HTML_TAGS = tags | {"details", "summary", "main", "picture", "template", "svg", "path", "use"}


def read(data: bytes) -> Content:
    source = plain_text(data)
    fields, body = _front_matter(source)
    page = _MARKDOWN.render(re.sub(f"(?m)^.*{_GAP}\n?", "", _TEMPLATE.sub(_shown, body)))
    title = markup.text(markup.parse(_MARKDOWN.renderInline(fields.get("title", ""))))
    dates = (first_date(fields[key]) for key in _DATE_KEYS if key in fields)
    return Content(markup.parts(markup.parse(page)), title, next(filter(None, dates), None))


def _front_matter(source: str) -> tuple[dict[str, str], str]:
    fields = None
    if match := _FRONT_MATTER.match(source):
        fields = _yaml_fields(match[1] or "{}")
    elif match := _TOML_FRONT_MATTER.match(source):
        with suppress(tomllib.TOMLDecodeError):
            fields = {key: str(value) for key, value in tomllib.loads(match[1] or "").items()}
    if not match or not isinstance(fields, dict):
        return {}, source
    texts = {
        re.sub("[ -]", "_", key.lower()): value
        for key, value in fields.items()
        if isinstance(value, str)
    }
    return texts, source[match.end() :]


def _yaml_fields(block: str) -> object:
    try:
        # This loader builds nothing but strings, so "title: 2024" and "title: No" stay as typed.
        return yaml.load(block, yaml.BaseLoader)
    except yaml.YAMLError:
        # People write "title: Leave: a guide", which YAML forbids.
        return dict(re.findall(r"(?m)^([\w -]+):[ \t]*(.*)", block)) or None


def _shown(match: re.Match[str]) -> str:
    """What a site shows in a template tag's place."""
    if literal := match["code"] or match["raw"]:
        return _RAW_MARK.sub("", literal)
    # In "ask in {% channel "travel" %}" the sentence is incomplete without the name.
    naming = _NAMING_TAG.fullmatch(match["tag"] or "")
    before = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    is_alone = not before.strip() and match.string[match.end() : match.end() + 1] in "\n"
    if is_alone:
        return _GAP
    return naming[1] if naming and not before.endswith(("](", '="')) else ""


def _soft_break(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    following = (tokens[i].content for i in range(index + 1, len(tokens)))
    return "<br>" if opens_item(next(filter(None, following), "")) else "\n"


def _inline_html(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Keeps a placeholder such as <your name>, which only looks like HTML."""
    source = tokens[index].content
    name = re.match(r"</?(\w+)", source)
    is_placeholder = name and name[1].lower() not in _HTML_TAGS and not re.search("[=/]", source)
    return escape(source) if is_placeholder else source


def _times_sign(state: StateInline, silent: bool) -> bool:
    """As emphasis, 2*3*4 would become 234."""
    if not _TIMES_SIGN.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": limits.NESTING + 1}).enable(
    ["table", "strikethrough"]
)
_MARKDOWN.inline.ruler.before("emphasis", "times_sign", _times_sign)
_MARKDOWN.add_render_rule("softbreak", _soft_break)
_MARKDOWN.add_render_rule("html_inline", _inline_html)
