import numpy as np

from ragctx.memory.recall import recall
from ragctx.memory.state import Exchange, Message
from tests.chatting import chat, small_talk

KEY = "The spare key is under the blue flowerpot."


def found(exchanges, question):
    question = Message(role="user", content=question) if isinstance(question, str) else question
    return [hit.message.content for hit in recall(exchanges, question)]


def embedded(content, embedder, *direction):
    vector = np.array(direction, np.float32).tobytes()
    return Message(role="user", content=content, vector=vector, embedder=embedder)


def test_an_old_message_is_found_by_its_terms():
    state = chat(*small_talk(10), KEY, "备用钥匙放在蓝色花盆下面", *small_talk(10))
    assert found(state.exchanges, "Where did I leave the spare key?") == [KEY]
    assert found(state.exchanges, "备用钥匙在哪里？") == ["备用钥匙放在蓝色花盆下面"]


def test_nothing_is_recalled_that_does_not_bear_on_the_question():
    assert found(chat(KEY, *small_talk(20)).exchanges, "How do I claim parental leave?") == []


def test_a_recalled_question_brings_its_answer():
    state = chat(("How many monitors can I order?", "Two at most."), *small_talk(10))
    assert "Two at most." in found(state.exchanges, "What did you say about ordering monitors?")


def test_vectors_are_compared_only_with_those_of_the_same_embedder():
    said = [
        embedded("Settled by voucher", "a", 1, 0),
        embedded("Same numbers, other model", "b", 1, 0),
        embedded("Other size", "c", 1, 0, 0),
        embedded("Other direction", "a", 0, 1),
    ]
    exchanges = [Exchange(number=n, question=m) for n, m in enumerate(said, 1)]
    assert found(exchanges, embedded("How did I pay?", "a", 1, 0)) == ["Settled by voucher"]
