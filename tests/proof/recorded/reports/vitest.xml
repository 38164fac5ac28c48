<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="17" failures="6" errors="0" time="0.029783497">
    <testsuite name="web/broken.test.js" timestamp="2026-12-30T07:50:26.359Z" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="web/broken.test.js" name="web/broken.test.js" time="0">
            <failure message="Cannot find module &apos;./discount.js&apos;
Require stack:
- /project/web/broken.test.js" type="Error">
Error: Cannot find module &apos;./discount.js&apos;
Require stack:
- /project/web/broken.test.js
 ❯ web/broken.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;MODULE_NOT_FOUND&apos;, requireStack: [ &apos;/project/web/broken.test.js&apos; ] }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="web/other.test.js" timestamp="2026-12-30T07:50:26.367Z" tests="1" failures="1" errors="0" skipped="0" time="0.011209756">
        <testcase classname="web/other.test.js" name="total &gt; when empty &gt; is zero" time="0.009377631">
            <failure message="expected 1 to be +0 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be +0 // Object.is equality

- Expected
+ Received

- 0
+ 1

 ❯ web/other.test.js:4:17
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="web/total.test.js" timestamp="2026-12-30T07:50:26.370Z" tests="15" failures="4" errors="0" skipped="1" time="0.018573741">
        <testcase classname="web/total.test.js" name="adds tax" time="0.001754049">
        </testcase>
        <testcase classname="web/total.test.js" name="never adds tax" time="0.009253205">
            <failure message="expected 5 to be 6 // Object.is equality" type="AssertionError">
AssertionError: expected 5 to be 6 // Object.is equality

- Expected
+ Received

- 6
+ 5

 ❯ web/total.test.js:3:13
            </failure>
        </testcase>
        <testcase classname="web/total.test.js" name="handles nulls (legacy)" time="0.000298455">
        </testcase>
        <testcase classname="web/total.test.js" name="handles nulls" time="0.000856269">
            <failure message="null is not a fare" type="Error">
Error: null is not a fare
 ❯ web/total.test.js:7:9
            </failure>
        </testcase>
        <testcase classname="web/total.test.js" name="costs $5 [a+b]? &quot;yes&quot; &amp; `no`; a &gt; b" time="0.000154811">
        </testcase>
        <testcase classname="web/total.test.js" name="sails at night" time="0">
            <skipped/>
        </testcase>
        <testcase classname="web/total.test.js" name="total &gt; rounds once, at the end" time="0.000125057">
        </testcase>
        <testcase classname="web/total.test.js" name="total &gt; adds 1 items" time="0.000397213">
        </testcase>
        <testcase classname="web/total.test.js" name="total &gt; adds 2 items" time="0.001114884">
            <failure message="expected 2 to be 1 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 1 // Object.is equality

- Expected
+ Received

- 1
+ 2

 ❯ web/total.test.js:15:19
            </failure>
        </testcase>
        <testcase classname="web/total.test.js" name="total &gt; when empty &gt; is zero" time="0.000284475">
        </testcase>
        <testcase classname="web/total.test.js" name="refund &gt; rounds once, at the end" time="0.000989677">
            <failure message="expected 0.30000000000000004 to be 0.3 // Object.is equality" type="AssertionError">
AssertionError: expected 0.30000000000000004 to be 0.3 // Object.is equality

- Expected
+ Received

- 0.3
+ 0.30000000000000004

 ❯ web/total.test.js:24:23
            </failure>
        </testcase>
        <testcase classname="web/total.test.js" name="adult ticket &gt; has a price" time="0.00023408">
        </testcase>
        <testcase classname="web/total.test.js" name="child ticket &gt; has a price" time="0.00010701">
        </testcase>
        <testcase classname="web/total.test.js" name="seats the upper deck" time="0.000149804">
        </testcase>
        <testcase classname="web/total.test.js" name="seats the lower deck" time="0.000209182">
        </testcase>
    </testsuite>
</testsuites>
