import shutil
import subprocess

import pytest


def test_the_page_draws_itself_on_a_closed_network(server, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    closed = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    headless = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}"]
    drawn = ["--virtual-time-budget=10000", "--dump-dom", f"{server.url}/v1/docs"]

    page = subprocess.check_output([chromium, *closed, *headless, *drawn], text=True, timeout=120)

    assert 'data-path="/chat/completions"' in page
