import pytest

from ragctx import Passage
from ragctx.answering.citations import check

SENT = {
    1: Passage(
        heading="Leave > Canada",
        text="Staff get twenty-five days. Claims over $1,500 go to Finance by 2026-03-31.",
    ),
    3: Passage(text="工作满十年的，年休假十五天。依据《休假条例》。"),
}


def checked(text, own_words=""):
    return check(text, SENT, own_words, " ⚠").text


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Ask Finance [1][2].", "Ask Finance [1]."),
        ("Ask first [7].", "Ask first."),
        ("Ask first [1, 2, 3].", "Ask first [1][3]."),
        ("Ask first [1-9].", "Ask first [1][3]."),
        ("可以休假【3】。", "可以休假[3]。"),
    ],
)
def test_only_passages_that_were_sent_can_be_cited(written, kept):
    assert checked(written) == kept


@pytest.mark.parametrize(
    "text",
    [
        "You get 25 days in Canada [1].",
        "Claims over $1500.00 go to Finance by 31 March. [1]",
        "1. Tell one person in Finance [1].",
        "满10年的有15天，见《休假条例》[3]。",
    ],
)
def test_figures_and_names_of_the_passage_pass_in_any_spelling(text):
    assert checked(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "You get 30 days [1].",
        "You get thirty days [1].",
        "You get 15 days [1].",
        "The deadline is in April [1].",
        "Ask Maria in Finance [1].",
        "年休假二十天[3]。",
        "见《工资条例》[3]。",
    ],
)
def test_a_figure_date_or_name_from_nowhere_is_marked(text):
    assert checked(text) == f"{text} ⚠"


def test_only_the_sentence_at_fault_is_marked():
    text = "You get 25 days. [1] A gym costs 40 dollars. Ask Finance [1]."
    assert checked(text) == "You get 25 days. [1] A gym costs 40 dollars. ⚠ Ask Finance [1]."


def test_the_users_own_words_count_as_support():
    text = "Your 12 days in Lyon are within the 25 [1]."
    assert checked(text, "Can I spend 12 days in Lyon?") == text


def test_each_citation_points_at_its_supporting_sentence():
    answer = check("Large claims go to Finance [1].", SENT, "", " ⚠")
    assert answer.support == {1: ("Claims over $1,500 go to Finance by 2026-03-31.",)}
