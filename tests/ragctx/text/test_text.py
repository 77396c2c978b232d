import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragctx.text import clip, concepts, decode, language_of, phrase_pattern, sentences, terms


@pytest.mark.parametrize(
    "expected",
    [
        ["Ask Dr. Lee, e.g. by mail. ", "She answers."],
        ["It costs $1.50 a mile. ", "Keep receipts!"],
        ["Call ext. 4455 by Jan. 5. ", "The answer is no. ", "See Art. 3."],
        ["1. Fill in the form.\n", "2. Send it."],
        ["You get 25 days. [1] ", "Book them early."],
        ["年假为十天。", "他说：“可以。”", "真的吗？"],
    ],
)
def test_sentences_end_where_a_reader_would_say(expected):
    assert sentences("".join(expected)) == expected


@given(st.text(alphabet="Ab1 .!?\n。”[]"))
def test_sentences_join_back_into_the_text(text):
    assert "".join(sentences(text)) == text


@given(st.text(), st.integers(-1, 30))
def test_a_clip_is_a_start_that_fits(text, size):
    clipped = clip(text, size)
    assert text.startswith(clipped)
    assert max(size, 0) - 4 < len(clipped.encode()) <= max(size, 0) or clipped == text


@pytest.mark.parametrize(
    ("spellings", "term"),
    [
        (["SF-182", "sf 182", "SF182", "ＳＦ－１８２", "填写SF-182表"], "sf182"),
        (["401(k)", "401k"], "401k"),
        (["receipts", "Receipt", "the receipt's"], "receipt"),
        (["年假", "我的年假有几天"], "年假"),
    ],
)
def test_spellings_of_one_thing_share_a_term(spellings, term):
    assert all(term in terms(spelling) for spelling in spellings)


def test_concepts_leave_out_words_without_a_subject():
    assert concepts("What's the limit for my hotels?") == ["limit", "hotels"]
    assert concepts("请问我的年假呢") == ["年假"]


@pytest.mark.parametrize(
    ("text", "language"),
    [("VPN怎么连", "zh"), ("What does 假 mean in the form?", "en"), ("42", "en")],
)
def test_a_borrowed_word_does_not_change_the_language(text, language):
    assert language_of(text) == language


def test_a_phrase_never_matches_inside_a_word():
    pattern = phrase_pattern(["it", "年假"])
    assert pattern.findall("Submit IT, 休年假了") == ["IT", "年假"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_text_is_read_in_the_encoding_it_was_saved_in(encoding):
    text = "全职员工每年享有十五天带薪年假，应当提前两周向主管提出申请。"
    assert decode(text.encode(encoding)) == text
