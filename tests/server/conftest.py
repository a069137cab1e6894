from contextlib import ExitStack

import pytest

from tests.server.phone import Client, serving


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda folder, **options: servers.enter_context(serving(folder, **options))


@pytest.fixture
def server(serve, practice_folder):
    return serve(practice_folder)


@pytest.fixture
def clients(server):
    with ExitStack() as made:
        yield lambda: made.enter_context(Client(server.link))


@pytest.fixture
def phone(clients):
    return clients()
