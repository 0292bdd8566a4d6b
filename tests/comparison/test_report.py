import csv
import json
import os
import shlex
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

import embedkit

HOSTILE = "<script>document.title='run'</script>"


@pytest.fixture
def report(run, topical_lines, pairs_file, vectors_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "\n".join(" ".join(line) for line in topical_lines).replace("red1 ", HOSTILE + " ")
    (tmp_path / "text").write_text(text)
    shutil.copy(vectors_file, "=1+$x^$<b>.h5")
    options = "--tokenizer whitespace --reduce svd --reduce cauchy --dim 3 --dim 9 -o report.html"
    extras = ["--eval", pairs_file, "--with", "=1+$x^$<b>.h5", "--word", HOSTILE]
    return run("compare", "text", *options.split(), *extras, "--json").json


@pytest.fixture
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = (
        "headless disable-gpu disable-background-networking disable-component-update disable-sync"
    )
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_json_and_csv_hold_the_same_rows_and_no_formula(report, tmp_path):
    assert json.loads((tmp_path / "report.json").read_text()) == report
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text().splitlines()))
    assert [float(row["pairs score"]) for row in rows] == [row["scores"]["pairs"] for row in report]
    assert rows[-1]["reduce"] == "'=1+$x^$<b>.h5"


def test_the_page_in_a_browser(report, browser, run, tmp_path, pairs_file):
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.title.startswith("embedkit")
    assert not browser.find_elements(By.CSS_SELECTOR, "script, b, [src]")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []
    assert len(browser.find_elements(By.CSS_SELECTOR, "#scores tbody tr")) == 5
    charts = browser.find_elements(By.CSS_SELECTOR, "figure > svg")
    assert [chart.size["height"] > 100 for chart in charts] == [True] * 3
    assert "=1+$x^$<b>.h5" in charts[0].text
    assert HOSTILE in browser.find_element(By.ID, "neighbours").text
    assert run(*shlex.split(browser.find_element(By.ID, "command").text)[1:]).status == 0
    [rebuilt] = embedkit.evaluate(embedkit.load("vectors.h5"), pairs_file)
    assert rebuilt.score == pytest.approx(max(row["mean"] for row in report[:4]), abs=0.01)


def test_the_csv_never_replaces_an_evaluation_set(run, corpus_file, pairs_file, tmp_path):
    shutil.copy(pairs_file, tmp_path / "mine.csv")
    outcome = run(
        "compare", corpus_file, "--eval", tmp_path / "mine.csv", "-o", tmp_path / "mine.html"
    )
    assert (outcome.status, (tmp_path / "mine.csv").read_text()) == (2, pairs_file.read_text())
