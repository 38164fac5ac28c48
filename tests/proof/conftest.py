import pytest


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    """The tested project's pytest starts three times as fast without this project's plugins."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
