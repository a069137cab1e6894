"""format-1.zip holds drawn and simulated galleries as release 0.1.0 wrote them. It must never be made again."""

import hashlib
import shutil
from pathlib import Path

import pytest

from caviar_app import Recognizer


@pytest.mark.parametrize(
    ("domain", "labels", "actions"),
    [
        ("flower", ["Coral cup", "Snow daisy", "Coral cup"], "enroll confirm confirm retract adopt dismiss"),
        ("face", ["Drawn person 1", "Drawn person 2"], "enroll enroll conclude erase"),
        ("page", ["pass", "D"], "enroll score confirm"),
    ],
)
def test_format_1_opens_whole(tmp_path, domain, labels, actions):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    with Recognizer.open(tmp_path / domain) as recognizer:
        gallery = recognizer.gallery
        assert [entry.action for entry in gallery.log()] == actions.split()
        assert gallery.options() == ({"miss_rate": 10} if domain == "page" else {})
        for reference, label in zip(gallery.references(), labels, strict=True):
            content = gallery.pictures.load(reference.picture).file_bytes()
            assert hashlib.sha256(content).hexdigest() == reference.picture.id
            assert reference.label_id == gallery.find_label(label).id
            assert recognizer.domain.restore(reference.model).outlines()
            assert label in [candidate.label for candidate in recognizer.examine(content).candidates]
