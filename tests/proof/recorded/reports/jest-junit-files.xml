<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="16" failures="5" errors="1" time="0.469">
  <testsuite name="undefined" errors="0" failures="4" skipped="1" timestamp="2026-12-30T07:50:24" time="0.175" tests="15">
    <testcase classname=" adds tax" name=" adds tax" time="0.003" file="web/total.test.js">
    </testcase>
    <testcase classname=" never adds tax" name=" never adds tax" time="0.004" file="web/total.test.js">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 6
Received: 5
    at Object.toBe (/project/web/total.test.js:3:13)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" handles nulls (legacy)" name=" handles nulls (legacy)" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname=" handles nulls" name=" handles nulls" time="0.001" file="web/total.test.js">
      <failure>Error: null is not a fare
    at Object.&lt;anonymous&gt; (/project/web/total.test.js:7:9)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" costs $5 [a+b]? &quot;yes&quot; &amp; `no`; a &gt; b" name=" costs $5 [a+b]? &quot;yes&quot; &amp; `no`; a &gt; b" time="0" file="web/total.test.js">
    </testcase>
    <testcase classname=" sails at night" name=" sails at night" time="0" file="web/total.test.js">
      <skipped/>
    </testcase>
    <testcase classname="total rounds once, at the end" name="total rounds once, at the end" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname="total adds 1 items" name="total adds 1 items" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname="total adds 2 items" name="total adds 2 items" time="0.001" file="web/total.test.js">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 2
    at toBe (/project/web/total.test.js:15:19)
    at Object.&lt;anonymous&gt; (/project/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="total when empty is zero" name="total when empty is zero" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname="refund rounds once, at the end" name="refund rounds once, at the end" time="0.002" file="web/total.test.js">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 0.3
Received: 0.30000000000000004
    at Object.toBe (/project/web/total.test.js:24:23)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="adult ticket has a price" name="adult ticket has a price" time="0" file="web/total.test.js">
    </testcase>
    <testcase classname="child ticket has a price" name="child ticket has a price" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname=" seats the upper deck" name=" seats the upper deck" time="0.001" file="web/total.test.js">
    </testcase>
    <testcase classname=" seats the lower deck" name=" seats the lower deck" time="0" file="web/total.test.js">
    </testcase>
  </testsuite>
  <testsuite name="total" errors="0" failures="1" skipped="0" timestamp="2026-12-30T07:50:24" time="0.08" tests="1">
    <testcase classname="total when empty is zero" name="total when empty is zero" time="0.004" file="web/other.test.js">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 0
Received: 1
    at Object.toBe (/project/web/other.test.js:4:17)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
  <testsuite name="web/broken.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="web/broken.test.js" time="0" file="web/broken.test.js">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./discount.js&apos; from &apos;web/broken.test.js&apos;

    &gt; 1 | require(&apos;./discount.js&apos;)
        | ^
      2 |
      3 | test(&apos;gives a discount&apos;, () =&gt; {})
      4 |

      at Resolver._throwModNotFoundError (node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (web/broken.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="web/broken.test.js" time="0" file="web/broken.test.js">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/project/web/broken.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./discount.js&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./discount.js&apos; from &apos;web/broken.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>