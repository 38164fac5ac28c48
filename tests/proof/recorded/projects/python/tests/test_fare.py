import pytest


def test_total():
    assert 2 + 2 == 4


def test_total_with_tax():
    total = 5
    assert total == 6, "the tax is missing"


class TestLegacy:
    def test_total(self):
        assert 2 + 2 == 5

    class TestRefund:
        def test_full(self):
            assert 4 - 4 == 0


@pytest.mark.parametrize("rider", ["大人", "child", "a.b::c [d]"])
def test_fare(rider):
    assert rider != "child"


@pytest.mark.skip(reason="The night ferry does not sail yet.")
def test_night():
    assert 1 + 1 == 2


class Checks:
    def test_positive(self):
        assert 4 > 0


class TestReturn(Checks):
    pass
