<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="4" skipped="2" tests="12" time="0.135" timestamp="2026-12-30T07:50:21.386594+00:00"><testcase classname="" name="tests.test_broken" time="0.000"><error message="collection failure">ImportError while importing test module '/project/tests/test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/python/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_broken.py:1: in &lt;module&gt;
    from fare import discount
E   ImportError: cannot import name 'discount' from 'fare' (/project/fare.py)</error></testcase><testcase classname="" name="tests.test_optional" time="0.000"><skipped message="collection skipped">('/project/tests/test_optional.py', 3, "Skipped: could not import 'ferry_radar': No module named 'ferry_radar'")</skipped></testcase><testcase classname="tests.old.test_fare" name="test_total" time="0.002"><failure message="assert (2 + 2) == 3">def test_total():
&gt;       assert 2 + 2 == 3
E       assert (2 + 2) == 3

tests/old/test_fare.py:2: AssertionError</failure></testcase><testcase classname="tests.test_fare" name="test_total" time="0.000" /><testcase classname="tests.test_fare" name="test_total_with_tax" time="0.001"><failure message="AssertionError: the tax is missing&#10;assert 5 == 6">def test_total_with_tax():
        total = 5
&gt;       assert total == 6, "the tax is missing"
E       AssertionError: the tax is missing
E       assert 5 == 6

tests/test_fare.py:10: AssertionError</failure></testcase><testcase classname="tests.test_fare.TestLegacy" name="test_total" time="0.001"><failure message="assert (2 + 2) == 5">self = &lt;tests.test_fare.TestLegacy object at 0x7fd995e37dd0&gt;

    def test_total(self):
&gt;       assert 2 + 2 == 5
E       assert (2 + 2) == 5

tests/test_fare.py:15: AssertionError</failure></testcase><testcase classname="tests.test_fare.TestLegacy.TestRefund" name="test_full" time="0.000" /><testcase classname="tests.test_fare" name="test_fare[\u5927\u4eba]" time="0.001" /><testcase classname="tests.test_fare" name="test_fare[child]" time="0.001"><failure message="AssertionError: assert 'child' != 'child'">rider = 'child'

    @pytest.mark.parametrize("rider", ["大人", "child", "a.b::c [d]"])
    def test_fare(rider):
&gt;       assert rider != "child"
E       AssertionError: assert 'child' != 'child'

tests/test_fare.py:24: AssertionError</failure></testcase><testcase classname="tests.test_fare" name="test_fare[a.b::c [d]]" time="0.001" /><testcase classname="tests.test_fare" name="test_night" time="0.000"><skipped type="pytest.skip" message="The night ferry does not sail yet.">/project/tests/test_fare.py:27: The night ferry does not sail yet.</skipped></testcase><testcase classname="tests.test_fare.TestReturn" name="test_positive" time="0.000" /></testsuite></testsuites>