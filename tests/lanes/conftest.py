import pytest
import pytest_asyncio

from crucible_tui.lanes.hosted import Worker
from tests.lanes.rig import KEY, Provider, Site, pool_of


@pytest.fixture
def provider(clean_environment, monkeypatch):
    monkeypatch.setenv("LAB_PASS", KEY)
    with Provider() as made:
        yield made


@pytest.fixture
def site():
    with Site() as made:
        yield made


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def worker():
    """litellm takes seconds to start, so a module shares one child. A test starts it, cleanly."""
    shared = Worker()
    yield shared
    await shared.service.close()


@pytest_asyncio.fixture(loop_scope="module")
async def build(clean_environment, worker):
    lanes = []

    def lane_of(settings):
        pool = pool_of(lab=settings)
        pool._worker = worker
        lanes.append(pool["lab"])
        return lanes[-1]

    yield lane_of
    for lane in lanes:
        if lane.info.kind != "litellm":
            await lane.close()
