import os

import pytest
from hypothesis import settings

from engine.messages import ENGLISH, set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["LANGUAGE"] = "en"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _back_to_english():
    yield
    set_language(ENGLISH)
