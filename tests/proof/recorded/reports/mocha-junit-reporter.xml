<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.010" tests="7" failures="2" skipped="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T07:52:00" tests="4" time="0.000" failures="1">
    <testcase name="adds tax" time="0.001" classname="adds tax">
    </testcase>
    <testcase name="never adds tax" time="0.003" classname="never adds tax">
      <failure message="Expected values to be strictly equal:

5 !== 6
" type="AssertionError"><![CDATA[AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

5 !== 6

    at Context.<anonymous> (web/total.test.js:6:10)
    at process.processImmediate (node:internal/timers:483:21)

      + expected - actual

      -5
      +6
      ]]></failure>
    </testcase>
    <testcase name="handles nulls (legacy)" time="0.000" classname="handles nulls (legacy)">
    </testcase>
  </testsuite>
  <testsuite name="total" timestamp="2026-12-30T07:52:00" tests="1" file="/project/web/total.test.js" time="0.000" failures="0">
    <testcase name="total rounds once, at the end" time="0.000" classname="rounds once, at the end">
    </testcase>
  </testsuite>
  <testsuite name="when empty" timestamp="2026-12-30T07:52:00" tests="1" file="/project/web/total.test.js" time="0.000" failures="0">
    <testcase name="total when empty is zero" time="0.000" classname="is zero">
    </testcase>
  </testsuite>
  <testsuite name="refund" timestamp="2026-12-30T07:52:00" tests="1" file="/project/web/total.test.js" time="0.000" failures="1">
    <testcase name="refund rounds once, at the end" time="0.000" classname="rounds once, at the end">
      <failure message="Expected values to be strictly equal:
+ actual - expected

+ 0.30000000000000004
- 0.3
     ^" type="AssertionError"><![CDATA[AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
+ actual - expected

+ 0.30000000000000004
- 0.3
     ^
    at Context.<anonymous> (web/total.test.js:20:12)
    at process.processImmediate (node:internal/timers:483:21)

      + expected - actual

      -0.30000000000000004
      +0.3
      ]]></failure>
    </testcase>
  </testsuite>
</testsuites>