"""What the bundle's programs run."""

import os
import sys

from caviar_app.cli import main

if sys.platform == "linux":
    # Our libraries are found by now, and would break the browser or file manager that we start.
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
if sys.stderr is None:  # A Windows program without a console.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115

main()
