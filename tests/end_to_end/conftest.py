import pytest

pytest.register_assert_rewrite("support")

from scripted_model import ScriptedModel  # noqa: E402
from support import CURRENT, OLD, Workspace  # noqa: E402


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def server():
    model = ScriptedModel()
    yield model
    model.stop()


@pytest.fixture(params=[OLD, CURRENT])
def solc(request):
    """Runs a test once in old Solidity and once in current."""
    return request.param
