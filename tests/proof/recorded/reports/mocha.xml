<testsuite name="Mocha Tests" tests="7" failures="0" errors="2" skipped="1" timestamp="Wed, 30 Dec 2026 07:50:27 GMT" time="0.005">
<testcase classname="" name="adds tax" file="/project/web/total.test.js" time="0"/>
<testcase classname="" name="never adds tax" file="/project/web/total.test.js" time="0.001"><failure>Expected values to be strictly equal:

5 !== 6


      + expected - actual

      -5
      +6
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

5 !== 6

    at Context.&#x3C;anonymous&#x3E; (web/total.test.js:6:10)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
<testcase classname="" name="handles nulls (legacy)" file="/project/web/total.test.js" time="0.001"/>
<testcase classname="" name="sails at night" file="/project/web/total.test.js" time="0"><skipped/></testcase>
<testcase classname="total" name="rounds once, at the end" file="/project/web/total.test.js" time="0"/>
<testcase classname="total when empty" name="is zero" file="/project/web/total.test.js" time="0"/>
<testcase classname="refund" name="rounds once, at the end" file="/project/web/total.test.js" time="0"><failure>Expected values to be strictly equal:
+ actual - expected

+ 0.30000000000000004
- 0.3
     ^

      + expected - actual

      -0.30000000000000004
      +0.3
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
+ actual - expected

+ 0.30000000000000004
- 0.3
     ^
    at Context.&#x3C;anonymous&#x3E; (web/total.test.js:20:12)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
