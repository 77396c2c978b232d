"""`ragctx serve` and `ragctx demo`, as processes."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from ingest import sync
from ragctx.chats import ChatKey, Chats
from ragctx.store.folder import Store
from tests.serving import RAGCTX, ServerProcess, client_of, eventually, held_llm
from ui.api.callers import OWNER

QUESTION = "How much annual leave do I get, confidentially?"


def refusal(data, *arguments):
    done = subprocess.run([*RAGCTX, *arguments, "--data", data], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stderr


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_busy_port_is_named(tmp_path, command):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        status, message = refusal(tmp_path, command, "--port", str(port))

    assert status == 1
    assert f"Port {port} is already in use" in message


def test_serving_other_machines_without_users_is_refused(tmp_path):
    status, message = refusal(tmp_path, "serve", "--host", "0.0.0.0", "--port", "0")

    assert status == 2
    assert "--no-login" in message


def test_the_demo_keeps_out_of_a_shared_database(tmp_path):
    settings = tmp_path / "shared.toml"
    settings.write_text(f"store.url = 'postgresql:///ragctx?host={tmp_path}'")

    assert "would mix its samples" in refusal(tmp_path, "demo", "--config", settings)[1]


def test_the_demo_answers_from_its_handbook_in_a_folder_of_its_own(tmp_path):
    patient = {"RAGCTX_RETRIEVAL__TIMEOUT_MS": "60000"}
    with (
        ServerProcess(tmp_path, command="demo", env=patient) as demo,
        client_of(demo.url) as client,
    ):
        assert client.get("/").status_code == 200
        question = {"question": "How much annual leave do interns get?"}
        assert "1.5 days" in client.post("/v1/chats/c/turns", json=question).json()["answer"]
        assert demo.stop() == 0
    assert [folder.name for folder in tmp_path.iterdir()] == ["demo-en"]


def test_sigterm_lets_an_answer_finish_and_the_json_log_holds_none_of_it(tmp_path):
    data, page = tmp_path / "data", tmp_path / "leave.md"
    page.write_text("# Annual leave\nYou get 25 days of annual leave.")
    sync(page, data)

    def is_refused():
        try:
            client.get("/healthz")
        except httpx.TransportError:
            return True

    with held_llm() as llm, ThreadPoolExecutor() as pool:
        llm.holds = True
        settings = {
            "RAGCTX_LLM": json.dumps(llm.settings),
            "RAGCTX_RETRIEVAL__TIMEOUT_MS": "60000",
            "RAGCTX_ANSWER__MIN_CONFIDENCE": "0",
        }
        with (
            ServerProcess(data, "--json-logs", env=settings) as server,
            client_of(server.url) as client,
        ):
            reply = pool.submit(client.post, "/v1/chats/secret/turns", json={"question": QUESTION})
            eventually(lambda: llm.requests)
            server.process.terminate()
            eventually(is_refused)
            llm.holds = False

            assert reply.result().json()["answer"] == "You get 25 days. [1]"
            assert server.process.wait(60) == 0
            log = server.log

    with Store(data) as store:
        assert len(Chats(store.database).records(ChatKey(OWNER.name, "secret"))) == 1
        assert store.indexes.is_current()
    lines = [json.loads(line) for line in log.splitlines()]
    assert {line["level"] for line in lines} == {"info"}
    turn, request = (line for line in lines if line["logger"] == "events")
    assert turn["tokens"]["total"] > 0
    assert (request["route"], request["status"]) == ("ask", 200)
    assert not any(text in log for text in ("confidentially", "25 days", "secret"))
