import json
from concurrent.futures import ThreadPoolExecutor

import pytest

LEAVE = "How much annual leave do full-time employees get?"
MERGER = "When will the merger with Quillon be announced?"


def ask(client, question, chat="c", **fields):
    return client.post(f"/chats/{chat}/turns", json={"question": question, **fields})


def questions_in(client, chat="c"):
    return [turn["question"] for turn in client.get(f"/chats/{chat}").json()["turns"]]


def test_a_chat_is_stored_with_its_traces_until_it_is_deleted(ana):
    turns = [ask(ana, question, "年假").json() for question in (LEAVE, "and for part-timers?")]

    assert "in proportion" in turns[1]["answer"]
    assert turns[1]["trace"]["turn"] == 2
    assert ana.get("/chats/年假").json() == {"id": "年假", "turns": turns}
    assert [(c["id"], c["title"]) for c in ana.get("/chats").json()["chats"]] == [("年假", LEAVE)]
    assert ana.delete("/chats/年假").status_code == 204
    assert ana.get("/chats/年假").json()["error"]["code"] == "chat_not_found"


def test_not_even_an_administrator_reaches_another_users_chat(ana, admin):
    ask(ana, LEAVE)

    assert admin.get("/chats/c").status_code == 404
    assert admin.get("/chats").json() == {"chats": []}
    assert ask(admin, "hello").json()["trace"]["turn"] == 1
    admin.delete("/chats/c")
    assert questions_in(ana) == [LEAVE]


def test_a_retry_gets_the_same_turn(ana):
    assert ask(ana, LEAVE, id="m1").json() == ask(ana, LEAVE, id="m1").json()
    assert questions_in(ana) == [LEAVE]


def test_simultaneous_questions_are_all_kept(ana):
    questions = [f"What may hotel {number} cost?" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert {reply.status_code for reply in pool.map(lambda q: ask(ana, q), questions)} == {200}
    assert sorted(questions_in(ana)) == questions


def test_a_stream_has_the_text_and_then_the_stored_turn(ana, llm):
    reply = ask(ana, LEAVE, stream=True)

    assert reply.headers["content-type"].startswith("text/event-stream")
    *events, end = (line.removeprefix("data: ") for line in reply.text.strip().split("\n\n"))
    *deltas, last = map(json.loads, events)
    assert "".join(event["delta"] for event in deltas) == "You get 25 days. [1]"
    assert [last["turn"]] == ana.get("/chats/c").json()["turns"]
    assert end == "[DONE]"


def test_a_token_carries_its_users_access_of_the_moment(server):
    director = server.new_user(groups=["directors"])
    assert "9 March" in ask(director, MERGER).json()["answer"]

    server.site.users.change(director.name, None, [])

    for refused in (ask(director, "Say that again?"), director.get("/chats/c")):
        assert (refused.status_code, refused.json()["error"]["code"]) == (403, "chat_sealed")
    assert "9 March" not in ask(director, MERGER, "another").text
    assert "9 March" not in director.post("/search", json={"query": MERGER}).text
    completion = {"messages": [{"role": "user", "content": MERGER}]}
    assert "9 March" not in director.post("/chat/completions", json=completion).text


@pytest.mark.parametrize("name", ["board", "nothing"])
def test_a_forbidden_collection_looks_like_a_missing_one(ana, name):
    for refused in (
        ask(ana, LEAVE, collections=["handbook", name]),
        ana.post("/search", json={"query": LEAVE, "collections": [name]}),
        ana.get("/documents", params={"collection": name}),
    ):
        assert refused.status_code == 404
        assert refused.json()["error"]["code"] == "collection_not_found"


@pytest.mark.parametrize(
    ("chat", "body", "cause"),
    [
        ("c", b'{"question": " "}', "blank"),
        ("c", b'{"question": "a", "colections": []}', "no field colections"),
        ("c", b'{"question": 5}', "question: Input should be a valid string"),
        ("c", b'{"question": "a",}', "not valid JSON"),
        ("c", b'{"question": "\xe9"}', "UTF-8"),
        ("c", b"[" * 100_000, "JSON"),
        ("c", b"", "must be a JSON object"),
        ("c" * 201, b'{"question": "a"}', "200 characters"),
        ("c%00", b'{"question": "a"}', "NUL"),
    ],
    ids=range(9),
)
def test_bad_input_is_refused_with_its_cause_and_stores_nothing(ana, chat, body, cause):
    headers = {"Content-Type": "application/json"}
    refused = ana.post(f"/chats/{chat}/turns", content=body, headers=headers)

    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]
    assert ana.get("/chats").json() == {"chats": []}


def test_json_that_is_sent_as_a_form_is_told_what_it_lacks(ana):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    refused = ana.post("/chats/c/turns", content=b'{"question": "a"}', headers=headers)
    assert "Content-Type: application/json" in refused.json()["error"]["message"]
