<?xml version="1.0" encoding="UTF-8"?>
<testsuite version="3.0.2" name="com.shop.FareTest" time="0.308" tests="2" errors="0" skipped="0" failures="1">
  <testcase name="adult(int)[1] 5" classname="com.shop.FareTest" time="0.073"/>
  <testcase name="child(int)[1] 2" classname="com.shop.FareTest" time="0.016">
    <failure message="expected: &lt;3&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
	at com.shop.FareTest.child(FareTest.java:16)
]]></failure>
  </testcase>
</testsuite>