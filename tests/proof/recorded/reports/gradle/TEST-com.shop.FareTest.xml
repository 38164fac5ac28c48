<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.shop.FareTest" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-12-30T07:51:40.411Z" time="0.025">
  <properties/>
  <testcase name="[1] 5" classname="com.shop.FareTest" time="0.003"/>
  <testcase name="[1] 2" classname="com.shop.FareTest" time="0.007">
    <failure message="org.opentest4j.AssertionFailedError: expected: &lt;3&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: expected: &lt;3&gt; but was: &lt;2&gt;
	at com.shop.FareTest.child(FareTest.java:16)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
