import pytest

radar = pytest.importorskip("ferry_radar")


def test_range():
    assert radar.RANGE > 0
