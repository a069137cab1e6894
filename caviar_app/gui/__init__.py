"""The window. Its thread only paints; the engine runs on workers (see tasks.py)."""

import onnxruntime  # noqa: F401  On Windows it fails to load once Qt has.
