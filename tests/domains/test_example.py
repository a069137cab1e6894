"""The example package, installed by pip and found only through its entry point."""

import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from caviar_app import CaviarError, Recognizer

ROOT = Path(__file__).parents[2]
COLOURS = {
    "Cherry": [(200, 30, 40), (250, 220, 90)],
    "Ocean": [(20, 70, 190), (20, 70, 190)],
    "Moss": [(40, 140, 50)] * 2,
}


def counters(*placed):
    pixels = np.full((200, 300, 3), 240, np.uint8)
    for name, x, radius in placed:
        for colour, share in zip(COLOURS[name], (1, 0.5), strict=True):
            cv2.circle(pixels, (x, 100), round(share * radius), colour, cv2.FILLED)
    return pixels


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", folder, ROOT / "examples/caviar-discs"]
    subprocess.run(command, check=True)
    return folder


def run(site, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
    result = subprocess.run(
        [sys.executable, "-m", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_commands_use_it_and_miss_it_once_it_is_gone(site, tmp_path):
    for name in ("Cherry", "Ocean"):
        (tmp_path / "kinds" / name).mkdir(parents=True)
        Image.fromarray(counters((name, 150, 70))).save(tmp_path / "kinds" / name / "one.png")
    Image.fromarray(counters(("Ocean", 80, 60), ("Cherry", 230, 35))).save(tmp_path / "two.png")
    run(site, "caviar_app", "enroll", tmp_path / "gallery", tmp_path / "kinds", "--domain", "disc")
    answer = json.loads(
        run(site, "caviar_app", "identify", tmp_path / "gallery", tmp_path / "two.png", "--at", "225,95", "--json")
    )
    assert (answer["candidates"][0]["label"], answer["decision"]) == ("Cherry", "accept")
    assert answer["measurements"]["diameter"] == pytest.approx(70, abs=2)
    with pytest.raises(CaviarError, match="No domain named “disc”"):
        Recognizer.open(tmp_path / "gallery")


def test_it_doubts_a_stranger_and_learns_a_tighter_hand(site, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(site)
    with Recognizer.create(tmp_path / "gallery", domain="disc") as recognizer:
        for radius in (50, 60, 70):
            exam = recognizer.examine(counters(("Ocean", 150, radius)))
            recognizer.confirm(recognizer.correct(exam, exam.model.dragged("radius", 150 + 0.8 * radius, 100)), "Ocean")
        exam = recognizer.examine(counters(("Moss", 120, 80)))
    assert exam.decision == "unknown"
    assert exam.model.radius == pytest.approx(64, abs=1.5)


def test_it_passes_the_conformance_suite(site):
    report = run(site, "pytest", "tests/domains/test_conformance.py", "-k", "disc-classic", "-p", "no:cacheprovider")
    assert " passed" in report
    assert "skipped" not in report
