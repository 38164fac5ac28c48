<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="6" failures="4" errors="0" time="0.546493">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="2026-12-30T07:50:58Z">
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/ferry/broken" timestamp="2026-12-30T07:50:58Z">
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/ferry/broken [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="5" failures="2" time="0.009000" name="example.com/ferry/cart" timestamp="2026-12-30T07:50:58Z">
		<testcase classname="example.com/ferry/cart" name="TestTotal/with_tax" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotal/with_tax&#xA;    total_test.go:8: got 5, want 6&#xA;--- FAIL: TestTotal/with_tax (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/ferry/cart" name="TestTotal" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotal&#xA;--- FAIL: TestTotal (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/ferry/cart" name="TestNight" time="0.000000">
			<skipped message="=== RUN   TestNight&#xA;    total_test.go:15: The night ferry does not sail yet.&#xA;--- SKIP: TestNight (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="example.com/ferry/cart" name="TestTotal/rounds_once_(at_the_end)" time="0.000000"></testcase>
		<testcase classname="example.com/ferry/cart" name="TestTotalEmpty" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.007000" name="example.com/ferry/old/cart" timestamp="2026-12-30T07:50:58Z">
		<testcase classname="example.com/ferry/old/cart" name="TestTotalEmpty" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTotalEmpty&#xA;--- FAIL: TestTotalEmpty (0.00s)&#xA;panic: runtime error: index out of range [0] with length 0 [recovered, repanicked]&#xA;&#xA;goroutine 6 [running]:&#xA;testing.tRunner.func1.2({0x574440, 0x113b3dcc2108})&#xA;&#x9;/goroot/src/testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;/goroot/src/testing/testing.go:1977 +0x349&#xA;panic({0x574440?, 0x113b3dcc2108?})&#xA;&#x9;/goroot/src/runtime/panic.go:860 +0x13a&#xA;example.com/ferry/old/cart.TestTotalEmpty(0x113b3dd48248?)&#xA;&#x9;/project/old/cart/total_test.go:7 +0x9&#xA;testing.tRunner(0x113b3dd48248, 0x592e30)&#xA;&#x9;/goroot/src/testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 1&#xA;&#x9;/goroot/src/testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>