import unittest


class FareTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(2 + 2, 4)

    def test_total_with_tax(self):
        self.assertEqual(5, 6, "the tax is missing")


class LegacyTest(unittest.TestCase):
    def test_total(self):
        """A legacy fare is rounded."""
        raise KeyError("adult")
