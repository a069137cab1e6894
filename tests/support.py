"""Helpers that several test files share."""

import hashlib
import subprocess
import sys
from functools import cache

from reference_galleries.flower_drawing import BY_NAME, portrait

BLUE_ONE = (970, 590)  # in the second exercise


@cache
def drawn(species, seed):
    return portrait(BY_NAME[species], 1000 + seed, side=200)


def fingerprint(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def python(script, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, **options
    )
