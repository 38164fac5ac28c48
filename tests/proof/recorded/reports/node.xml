<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="/project/web/broken.test.js" time="0.131535" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<testsuite name="boards" time="0.002890" disabled="0" errors="0" tests="2" failures="1" skipped="0">
		<testcase name="by foot" time="0.001123" classname="test"/>
		<testcase name="by car" time="0.000341" classname="test" failure="the ramp is up">
			<failure type="testCodeFailure" message="the ramp is up">
Error [ERR_TEST_FAILURE]: the ramp is up
    at TestContext.&lt;anonymous> (/project/web/steps.test.js:5:11) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: the ramp is up
      at TestContext.&lt;anonymous> (/project/web/steps.test.js:6:11)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at TestContext.test (node:internal/test_runner/test:292:20)
      at TestContext.&lt;anonymous> (/project/web/steps.test.js:5:11)
      at async Test.run (node:internal/test_runner/test:797:9)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="docks" time="0.000140" classname="test" failure="there is no pier yet">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="there is no pier yet">
[Error [ERR_TEST_FAILURE]: there is no pier yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: there is no pier yet
      at TestContext.&lt;anonymous> (/project/web/steps.test.js:10:9)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
}
		</failure>
	</testcase>
	<testcase name="adds tax" time="0.001434" classname="test"/>
	<testcase name="never adds tax" time="0.001697" classname="test" failure="Expected values to be strictly equal:5 !== 6">
		<failure type="testCodeFailure" message="Expected values to be strictly equal:5 !== 6">
[Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

5 !== 6
] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  5 !== 6
  
      at TestContext.&lt;anonymous> (/project/web/total.test.js:6:10)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 5,
    expected: 6,
    operator: 'strictEqual'
  }
}
		</failure>
	</testcase>
	<testcase name="handles nulls (legacy)" time="0.000253" classname="test"/>
	<testcase name="sails at night" time="0.000121" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testsuite name="total" time="0.000879" disabled="0" errors="0" tests="2" failures="0" skipped="0">
		<testcase name="rounds once, at the end" time="0.000260" classname="test"/>
		<testsuite name="when empty" time="0.000283" disabled="0" errors="0" tests="1" failures="0" skipped="0">
			<testcase name="is zero" time="0.000140" classname="test"/>
		</testsuite>
	</testsuite>
	<testsuite name="refund" time="0.000713" disabled="0" errors="0" tests="1" failures="1" skipped="0">
		<testcase name="rounds once, at the end" time="0.000451" classname="test" failure="Expected values to be strictly equal:+ actual - expected+ 0.30000000000000004- 0.3     ^">
			<failure type="testCodeFailure" message="Expected values to be strictly equal:+ actual - expected+ 0.30000000000000004- 0.3     ^">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:
+ actual - expected

+ 0.30000000000000004
- 0.3
     ^
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  + actual - expected
  
  + 0.30000000000000004
  - 0.3
       ^
      at TestContext.&lt;anonymous> (/project/web/total.test.js:20:12)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 0.30000000000000004,
    expected: 0.3,
    operator: 'strictEqual'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<!-- tests 12 -->
	<!-- suites 3 -->
	<!-- pass 5 -->
	<!-- fail 5 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 439.520888 -->
</testsuites>
