import re
from pathlib import Path

import pytest

from ragctx import Settings, SettingsError, load_settings
from ragctx.settings import changed
from ragctx.settings.section import Section


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "ragctx.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "ragctx.toml")

    return load


def test_the_environment_beats_the_file_which_beats_the_defaults(load, monkeypatch):
    monkeypatch.setenv("RAGCTX_RETRIEVAL__TIMEOUT_MS", "150")
    retrieval = load("[retrieval]\ntimeout_ms = 900\ntop_k = 3").retrieval
    assert (retrieval.timeout_ms, retrieval.top_k, retrieval.rerank) == (150, 3, True)


def test_the_default_deadline_depends_on_reranking(load):
    assert load("").retrieval.deadline_ms == 1500
    assert load("retrieval.rerank = false").retrieval.deadline_ms == 150


def test_openai_variables_fill_what_the_file_leaves_open(load, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:1/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    llm = load('llm.api_key = "from-the-file"').llm
    assert llm.base_url == "http://localhost:1/v1"
    assert llm.api_key.get_secret_value() == "from-the-file"
    assert llm.model is None
    assert "from-the-file" not in repr(llm)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_type_it_reads_like_a_clean_one(load, encoding):
    typed = '[Retrieval]\r\nTop-K = "3"\r\n\r\n[CONTEXT]\r\nmode = " Window"\r\n'
    clean = '[retrieval]\ntop_k = 3\n[context]\nmode = "window"'
    assert load(typed, encoding) == load(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("retrieval.topk = 3", "no setting retrieval.topk. Did you mean retrieval.top_k"),
        ("retreival.top_k = 3", "no setting retreival"),
        ("retrieval.top_k = 0", "retrieval.top_k is wrong"),
        ("retrieval = 3", "retrieval is wrong"),
        ("retrieval.top_k = 3\nretrieval.TOP_K = 4", "top_k is given twice"),
        ("context.reserve_output = 4000", "window must exceed reserve_output"),
        ('llm.base_url = "localhost:8000"', "must start with http"),
        ("[retrieval", "is not valid TOML"),
        ("llm.model = “small”", "Replace the left double quotation mark"),
        ("retrieval.top_k\u00a0= 3", "Replace the no-break space"),
        ('[retrieval.glossary]\n年假 = "年休假"', "Put the word in quotes"),
        (r'models.embedder = "C:\models"', "in single quotes"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        ("#" * 1_000_001, "Is it a settings file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_file_is_refused_with_the_cause(load, text, message):
    with pytest.raises(SettingsError, match=message):
        load(text)


def test_a_wrong_variable_is_named(monkeypatch):
    monkeypatch.setenv("RAGCTX_RETRIEVAL__TOP_K", "many")
    with pytest.raises(SettingsError, match=r"retrieval\.top_k"):
        load_settings()


@pytest.mark.parametrize("variable", ["RAGCTX_RETRIEVAL_TOP_K", "RAGCTX_RETREIVAL__TOP_K"])
def test_a_misspelt_variable_is_refused(monkeypatch, variable):
    monkeypatch.setenv(variable, "3")
    with pytest.raises(SettingsError, match="Did you mean RAGCTX_RETRIEVAL__TOP_K"):
        load_settings()


def test_other_programs_variables_are_left_alone(monkeypatch):
    for variable in ("RAGCTX_PORT", "RAGCTX_API_PORT", "RAGCTX_SERVICE_HOST"):
        monkeypatch.setenv(variable, "80")
    assert load_settings() == Settings()


def test_a_missing_file_is_an_error(tmp_path):
    with pytest.raises(SettingsError, match="Can't read"):
        load_settings(tmp_path / "none.toml")


def test_a_change_keeps_the_rest_of_its_section():
    first = changed(Settings(), {"llm": {"api_key": "secret"}})
    assert changed(first, {"llm": {"model": "m"}}).llm.api_key.get_secret_value() == "secret"


def test_the_manual_gives_every_setting_with_its_line_of_help():
    manual = (Path(__file__).parents[3] / "docs" / "settings.md").read_text(encoding="utf-8")
    assert dict(re.findall(r"^\| `(\S+)` \|.*?\| (.*) \|$", manual, re.MULTILINE)) == {
        f"{name}.{key}": field.description
        for name, section in Settings()
        if isinstance(section, Section)
        for key, field in type(section).model_fields.items()
    }
