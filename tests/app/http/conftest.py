from contextlib import ExitStack

import pytest

from support.stage import staged


@pytest.fixture
def start(tmp_path, tiny_piper, models_with):
    """`start(**settings)` is a server with the tiny Piper voice, or with the models given."""
    with ExitStack() as stack:

        def start(*folders, models=None, **settings):
            models = models or models_with(*folders or [tiny_piper])
            return stack.enter_context(staged(models, tmp_path / "data", **settings))

        yield start


@pytest.fixture
def stage(start):
    return start()


@pytest.fixture(scope="module")
def shared(tmp_path_factory, tiny_piper, models_with):
    """One server for a module's tests that leave it as they found it."""
    with staged(models_with(tiny_piper), tmp_path_factory.mktemp("data")) as stage:
        yield stage
