"""Set CAVIAR up in this folder, and start it.

python3 run.py               the app; any arguments go to the `caviar` command
python3 run.py test          the tests; further arguments go to pytest
python3 run.py setup         only the set-up, with the tools for testing
python3 run.py bundle        the app for people who have no Python, in dist/
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_packages(extra: str) -> None:
    """Does nothing while pyproject.toml and this folder's place are as they were last time."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra}-{digest[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing CAVIAR's Python packages in .venv. This is needed once.", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    project = "." if extra == "app" else f".[{extra}]"
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", project], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The packages could not be installed. Check the connection and try again.")
    for older in ENVIRONMENT.glob("installed-*"):
        if not older.name.endswith(digest[:16]):
            older.unlink()
    stamp.touch()
    stamp.with_name(f"installed-app-{digest[:16]}").touch()


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("CAVIAR needs Python 3.11 or newer.")
    from caviar_app.cli import desktop  # It needs nothing but the standard library.

    extra = {"test": "test", "setup": "test", "bundle": "bundle"}.get("".join(arguments[:1]), "app")
    # A bundle takes these libraries along, so they must be here even where there is no display.
    needs = desktop.missing_libraries() if extra != "app" or desktop.display_is_named() else []
    if importlib.util.find_spec("ensurepip") is None:
        needs.append(desktop.VENV)
    if needs and not desktop.install(needs):
        print(desktop.advice(needs), file=sys.stderr)
        if extra != "app" or desktop.VENV in needs:
            return 1
    install_packages(extra)
    if arguments[:1] == ["setup"]:
        return 0
    if extra == "bundle":
        return subprocess.call([PYTHON, ROOT / "packaging/make_bundle.py", *arguments[1:]])
    if extra == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "caviar_app", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
