"""The sample conversations' labels agree with the sample handbook."""

import json
from pathlib import Path

import pytest

CORPUS = Path(__file__).parent.parent / "corpus"

pytestmark = pytest.mark.parametrize("language", ["en", "zh"])


def letters_and_digits(text):
    return "".join(character for character in text.casefold() if character.isalnum())


def read_turns(language):
    lines = (CORPUS / language / "conversations.jsonl").read_text(encoding="utf-8").splitlines()
    turns = [turn for line in lines for turn in json.loads(line)["turns"]]
    assert turns
    return turns


def test_every_quote_is_in_its_source(language):
    for turn in read_turns(language):
        for evidence in turn["evidence"]:
            page = (CORPUS / language / "docs" / evidence["source"]).read_text(encoding="utf-8")
            quote = letters_and_digits(evidence["quote"])
            assert quote, evidence
            assert quote in letters_and_digits(page), evidence


def test_only_unanswerable_turns_lack_evidence_and_an_answer(language):
    for turn in read_turns(language):
        answerable = turn["kind"] != "unanswerable"
        assert bool(turn["evidence"]) == answerable, turn["question"]
        assert ("answer" in turn) == answerable, turn["question"]
