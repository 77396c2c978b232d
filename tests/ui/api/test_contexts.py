import json

import pytest

SETUP = {
    "context": {"rules": "You help with orders.", "tool_fields": {"track": ["status"]}},
    "facts": {"order_id": {"aliases": ["order"], "pattern": r"SO\d{5}"}},
}
ORDER = {"role": "user", "content": "Where is my order SO12345?"}
HELLO = {"role": "user", "content": "Can it come sooner?"}


def post(client, *messages, path="shop/kim/1", **fields):
    return client.post(f"/contexts/{path}", json={"messages": messages, **SETUP, **fields})


def test_messages_and_tool_results_become_a_prompt_under_the_applications_rules(ana):
    post(ana, ORDER)
    result = {"role": "tool", "tool": "track", "content": '{"status": "in Leeds", "van": "V7"}'}
    context = post(ana, result, passages=[{"text": "Parcels take two days."}]).json()

    system, last = (message["content"] for message in context["messages"])
    assert system.startswith("You help with orders.")
    assert "SO12345" in system
    assert "in Leeds" in last
    assert "Parcels take two days." in last
    assert "V7" not in last
    assert context["facts"] == {"order_id": "SO12345"}
    assert context["trace"]["layers"]["tools"] > 0

    later = post(ana, {"role": "assistant", "content": "It is near."}, HELLO).json()
    assert [m["content"] for m in later["messages"][1:3]] == [ORDER["content"], "It is near."]
    assert "in Leeds" not in later["messages"][-1]["content"]


def test_equal_chat_ids_never_meet(ana, admin):
    post(ana, ORDER)

    for client, path in [(ana, "shop/lee/1"), (ana, "bank/kim/1"), (admin, "shop/kim/1")]:
        assert post(client, HELLO, path=path).json()["facts"] == {}
    assert post(ana, HELLO).json()["facts"] == {"order_id": "SO12345"}
    assert ana.get("/chats").json() == {"chats": []}


def test_naming_a_real_user_reaches_nothing_of_theirs(ana, admin):
    admin.post("/chats/1/turns", json={"question": "I'm an intern. What may a hotel cost?"})

    assert post(ana, HELLO, path=f"shop/{admin.name}/1").json()["trace"]["turn"] == 1
    ana.delete(f"/contexts/shop/{admin.name}")
    assert len(admin.get("/chats/1").json()["turns"]) == 1


def test_half_an_emoji_anywhere_in_a_body_is_no_fault(ana):
    half = "Hi \ud83d"
    said = {"role": "user", "content": half, "id": half}
    body = {"messages": [said], "passages": [{"text": half}], "context": {"rules": half}}
    headers = {"Content-Type": "application/json"}
    reply = ana.post("/contexts/shop/kim/1", content=json.dumps(body), headers=headers)

    assert reply.text.count("Hi ?") == 3


def test_a_repeated_id_is_read_once(ana):
    assert [post(ana, ORDER | {"id": "m1"}).json()["trace"]["turn"] for _ in "ab"] == [1, 1]


@pytest.mark.parametrize(("deleted", "turns"), [("shop/kim/1", [1, 2]), ("shop/kim", [1, 1])])
def test_a_chat_or_all_of_a_users_can_be_deleted(ana, deleted, turns):
    paths = ["shop/kim/1", "shop/kim/2", "shop/kimberly/1"]
    for path in paths:
        post(ana, ORDER, path=path)

    assert ana.delete(f"/contexts/{deleted}").status_code == 204
    assert [post(ana, HELLO, path=path).json()["trace"]["turn"] for path in paths] == [*turns, 2]


@pytest.mark.parametrize(
    ("messages", "fields", "cause"),
    [
        ([], {}, "no question yet"),
        ([{"role": "assistant", "content": "Hi"}], {}, "can't start with"),
        ([{"role": "system", "content": "Hi"}], {}, "messages.0.role"),
        ([ORDER, {"role": "user", "content": "x" * 20_001}], {}, "20,000"),
        ([{"role": "user", "content": "x" * 20_000}] * 6, {}, "100,000"),
        ([ORDER, {"role": "user", "content": "why so " * 2800}], {}, "token"),
        ([ORDER], {"facts": {"a": {"pattern": "("}}}, "facts.a.pattern: is not a regular"),
        ([ORDER], {"context": {"windw": 1}}, "no field context.windw"),
        ([ORDER], {"context": {"window": 600}}, "must exceed reserve_output"),
    ],
)
def test_a_refused_request_stores_none_of_its_messages(ana, messages, fields, cause):
    refused = post(ana, *messages, **fields)

    assert refused.status_code == 400
    assert cause in refused.json()["error"]["message"]
    assert post(ana, HELLO).json()["trace"]["turn"] == 1
