from contextlib import ExitStack

import pytest

from tests.support.model_server import configure, serving


@pytest.fixture
def model():
    """`model(*replies)` starts a scripted endpoint, and makes it this machine's model."""
    with ExitStack() as stack:

        def start(*replies, **settings):
            server = stack.enter_context(serving(*replies))
            configure(model_url=server.url, **settings)
            return server

        yield start
