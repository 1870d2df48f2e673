"""Failures and warnings: worded in the page's language, with a remedy, and gone when their cause is."""

import json
import os
import re
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from cosyvoice_lite.runtime.messages import Message
from support.hub import running_hub
from support.server import wait_until
from support.stage import staged

pytestmark = pytest.mark.slow

MANDARIN = "zh_CN-huayan-medium"
ENGLISH_WORDS = re.compile(r"[a-z]+ [a-z]+ [a-z]+")


@pytest.fixture
def hub():
    with running_hub() as hub, patch.dict(os.environ, hub.env):
        yield hub


@pytest.fixture
def stage(hub, models_with, tiny_piper, tmp_path):
    with staged(models_with(tiny_piper), tmp_path / "data", offline=False) as stage:
        yield stage


def speak(page, text):
    page.locator("#text").fill(text)
    page.locator("#text").press("Control+Enter")
    return page.locator("#speak-problem")


def refuse(page, status, code, **more):
    reply = {"status": "error", "code": code, "message": "The server's own account.", **more}
    page.route("**/api/tts/stream", lambda route: route.fulfill(status=status, json=reply))


def test_a_missing_voice_is_explained_in_chinese_and_installed_from_the_notice(visit, stage, hub, tmp_path):
    page = visit(stage.url, refusals=[400], locale="zh-CN")
    problem = speak(page, "你好，世界。")
    expect(problem).to_contain_text("已安装的音色都不会说普通话。")
    expect(problem).not_to_contain_text(ENGLISH_WORDS)
    install = problem.get_by_role("button", name=f"安装 {MANDARIN}（63 MB）")

    install.click()  # and the hub lacks it
    wait_until(lambda: [job.state for job in stage.app.state.service.installer.tasks()] == ["failed"])
    expect(page.locator("#arrivals")).to_contain_text("请检查名称")
    expect(page.locator("#arrivals")).not_to_contain_text(ENGLISH_WORDS, use_inner_text=True)

    hub.faults[hub.publish_piper(MANDARIN, tmp_path)] = ["stall"]
    install.click()
    expect(problem.get_by_role("button")).to_have_text(re.compile(rf"正在安装 {MANDARIN}：\d+%"))
    expect(problem.get_by_role("button")).to_be_disabled()
    hub.released.set()
    expect(problem).to_be_empty()
    assert MANDARIN in stage.synthesizer.models.scan()


def test_dismissing_one_failure_does_not_hide_the_next(visit, stage, monkeypatch):
    installer = stage.app.state.service.installer
    monkeypatch.setattr(installer, "_in_subprocess", lambda *_: Message("out_of_memory"))
    page = visit(stage.url)
    for _ in range(2):
        installer.add(MANDARIN)
        wait_until(lambda: not installer.busy)
        page.reload()
        expect(page.locator("#arrivals")).to_contain_text("lack of memory")
        page.locator("#arrivals").get_by_role("button", name="Dismiss").click()
        expect(page.locator("#arrivals")).to_be_empty()


def test_an_offline_server_says_whom_to_ask_instead(visit, models_with, tiny_piper, tmp_path):
    with staged(models_with(tiny_piper), tmp_path) as stage:
        page = visit(stage.url, refusals=[400])
        expect(page.locator("#voice")).to_contain_text("tiny")
        problem = speak(page, "你好。")
        expect(problem).to_contain_text(f"Ask whoever runs it to add {MANDARIN}.")
        expect(problem.get_by_role("button")).to_have_count(0)
        page.close()


def test_a_notice_follows_the_language_and_folds_the_servers_account_away(visit, stage):
    page = visit(stage.url, refusals=[503])
    refuse(page, 503, "damaged", reason="model_damaged", values={"name": "<b>mine</b>"})
    problem = speak(page, "Hello.")
    expect(problem).to_contain_text("The model <b>mine</b> is damaged.")
    page.locator("#locale").click()
    expect(problem).to_contain_text("模型 <b>mine</b> 已损坏")
    expect(problem.get_by_text("own account")).to_be_hidden()
    problem.locator("summary").click()
    expect(problem.get_by_text("own account")).to_be_visible()


def test_a_reason_that_the_page_does_not_know_shows_the_servers_words(visit, stage):
    page = visit(stage.url, refusals=[400])
    refuse(page, 400, "bad_input", reason="from_a_later_release", values={})
    expect(speak(page, "Hello.").get_by_text("own account")).to_be_visible()


def test_cannot_reach_the_server_goes_when_it_is_back(visit, stage):
    page = visit(stage.url, refusals=["ERR_FAILED"])
    expect(page.locator("#voice")).to_contain_text("tiny")
    page.clock.install()
    page.route("**/api/**", lambda route: route.abort())
    problem = speak(page, "Hello.")
    expect(problem).to_contain_text("Cannot reach the server")
    page.unroute("**/api/**")
    page.clock.run_for(5000)
    expect(page.get_by_text("Cannot reach the server")).to_have_count(0)


def test_still_being_installed_goes_when_the_install_ends(visit, stage, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("cosyvoice_lite.app.service.WAIT_SECONDS", 0)
    hub.faults[hub.publish_piper(MANDARIN, tmp_path)] = ["stall"]
    page = visit(stage.url, refusals=[503], locale="zh-CN")
    expect(page.locator("#voice")).to_contain_text("tiny")
    stage.app.state.service.installer.add(MANDARIN)
    problem = speak(page, "你好。")
    expect(problem).to_contain_text("模型仍在安装")
    expect(page.locator("#arrivals")).to_contain_text("正在下载")
    expect(problem).not_to_contain_text(ENGLISH_WORDS)
    stage.app.state.service.installer.cancel(MANDARIN)
    expect(problem).to_be_empty()


def test_speech_that_ended_early_offers_another_take(visit, stage):
    note = {"message": "Try another seed.", "reason": "ended_early", "values": {"text": "Hello."}}
    seeds = []

    def warn(route):
        seeds.append(route.request.post_data_json.get("seed", 0))
        *lines, done = route.fetch().text().splitlines()
        done = json.loads(done) | {"warnings": [note["message"]], "notes": [note]}
        route.fulfill(body="\n".join([*lines, json.dumps(done), ""]))

    page = visit(stage.url)
    page.route("**/api/tts/stream", warn)
    speak(page, "Hello.")
    expect(page.locator("#warnings")).to_contain_text("“Hello.” ended early")
    expect(page.locator("#warnings")).not_to_contain_text("seed")
    with page.expect_response("**/api/tts/stream"):
        page.locator("#warnings").get_by_role("button", name="Another take").click()
    assert len(set(seeds)) == 2
