"""Holds a generated answer to the passages that the model was given."""

import re
from collections.abc import Mapping, Sequence

from ragctx.answering.answer import Answer
from ragctx.answering.figures import claimed_figures, claimed_names, figures, month_names
from ragctx.passage import Passage
from ragctx.store.documents import searchable
from ragctx.text import letters, sentences, terms

_CITATION = re.compile(r"( ?)[\[【]\^?(\d{1,3}(?:\s*[-–,，、;]\s*\d{1,3})*)[\]】]")
_MARK = re.compile(r"\[(\d+)\]")
_LEADING_MARKS = re.compile(r"(?:\s*\[\d+\])+")


def check(text: str, sent: Mapping[int, Passage], own_words: str, warning: str) -> Answer:
    """Drops citations of passages that weren't sent, and adds `warning` to unsupported sentences.

    A sentence that cites nothing is held to what the rest of the answer cites.
    """
    text = _CITATION.sub(lambda citation: _known_marks(citation, sent), text)
    everything = _numbers(text) or list(sent)
    support: dict[int, tuple[str, ...]] = {}
    checked = []
    for sentence in _cited_sentences(text):
        cited, claim = _numbers(sentence), _MARK.sub("", sentence)
        for number in cited:
            line = _nearest_sentence(claim, sent[number])
            support[number] = tuple(dict.fromkeys([*support.get(number, ()), line]))
        if not _is_supported(claim, [sent[number] for number in cited or everything], own_words):
            body = sentence.rstrip()
            sentence = body + warning + sentence[len(body) :]
        checked.append(sentence)
    return Answer("".join(checked), support)


def _known_marks(citation: re.Match[str], sent: Mapping[int, Passage]) -> str:
    numbers: list[int] = []
    for span in re.split("[,，、;]", citation[2]):
        ends = [int(end) for end in re.split("[-–]", span)]
        numbers.extend(range(ends[0], ends[-1] + 1))
    marks = "".join(f"[{number}]" for number in dict.fromkeys(numbers) if number in sent)
    return marks and citation[1] + marks


def _numbers(text: str) -> list[int]:
    return [int(number) for number in dict.fromkeys(_MARK.findall(text)) if len(number) <= 3]


def _cited_sentences(text: str) -> list[str]:
    """Sentences, each with the citations that follow its full stop."""
    found: list[str] = []
    for sentence in sentences(text):
        if found and not found[-1].endswith("\n") and (marks := _LEADING_MARKS.match(sentence)):
            found[-1] += marks[0]
            sentence = sentence[marks.end() :]
        found.append(sentence)
    return found


def _is_supported(claim: str, passages: Sequence[Passage], own_words: str) -> bool:
    source = "\n".join([own_words, *(f"{searchable(p)}\n{p.date or ''}" for p in passages)])
    words = set(terms(" ".join([source, *month_names(source)])))
    return claimed_figures(claim) <= figures(source) and all(
        words.issuperset(terms(name)) if name.isascii() else letters(name) in letters(source)
        for name in claimed_names(claim)
    )


def _nearest_sentence(claim: str, passage: Passage) -> str:
    wanted = set(terms(claim))
    lines = sentences(passage.text) or [""]
    return max(lines, key=lambda line: len(wanted.intersection(terms(line)))).strip()
