import json
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caviar_app import CaviarError
from caviar_app.domains import load_domain
from caviar_app.server.editing import Drag, figure, restored, shape

SIZE = (800, 600)
_STREAK = {"kind": "streak", "box": [90, 60, 9, 300], "severity": 2, "period_mm": None, "roller": None}
MODELS = {
    "flower": {"x": 400, "y": 300, "outer": 150, "inner": 90, "petals": 5, "aspect": 0.8},
    "face": {"points": [[350, 250], [450, 250], [400, 307], [360, 365], [440, 365]]},
    "outline": {"points": [[400 + 150 * np.cos(at), 300 + 100 * np.sin(at)] for at in np.arange(16) * np.pi / 8]},
    "page": {"areas": [[50, 50, 600, 400]], "dpi": 150, "skew": 0.01, "defects": [_STREAK], "dismissed": []},
}
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=8,
)


@cache
def domain_of(name):
    return load_domain(name, "classic")


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=30)
@given(place=st.integers(0, 9), value=junk)
def test_any_model_is_either_drawn_or_refused(name, place, value):
    stored = MODELS[name] | {[*MODELS[name]][place % len(MODELS[name])]: value}
    with suppress(CaviarError):
        model = restored(domain_of(name), stored, SIZE)
        assert json.dumps([figure(model), model.to_json()], allow_nan=False)


@pytest.mark.parametrize("name", MODELS)
def test_the_slopes_foretell_a_drag(name):
    domain = domain_of(name)
    model = restored(domain, MODELS[name], SIZE)
    for handle in model.handles():
        drag = Drag(kind="drag", handle=handle.key, x=handle.x, y=handle.y)
        answer = shape(domain, model, [drag], SIZE, handle.part)
        here, right, down = (np.array(answer[key]["outlines"][0]) for key in ("figure", "right", "down"))
        foretold = here + (8 * (right - here) - 6 * (down - here)) / answer["step"]
        true = model.dragged(handle.key, handle.x + 8, handle.y - 6).outlines()[0].ravel()
        assert np.abs(foretold - true).max() < 1.5
