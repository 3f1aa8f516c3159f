import gc
import os

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# Each test of the screen builds a whole app, and collecting after every few hundred objects is slow.
gc.set_threshold(100_000)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch, pytestconfig):
    """No test touches the real state folder, or writes into the checkout."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # All tests share what has been compiled.
    monkeypatch.setenv("XDG_CACHE_HOME", str(pytestconfig.cache.mkdir("compiled")))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_screen_left_open(own_folders):
    yield
    from tests.app import close_screens

    close_screens()


@pytest.fixture
def compiled(monkeypatch):
    """However short the work, it runs as machine code."""
    for threshold in ("WORTH_LOADING", "WORTH_COMPILING", "WORTH_WAITING"):
        monkeypatch.setattr(f"tdtui.learning.compiled.program.{threshold}", -1)
