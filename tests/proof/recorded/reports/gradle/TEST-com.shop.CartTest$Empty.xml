<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="when empty" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-12-30T07:51:40.389Z" time="0.019">
  <properties/>
  <testcase name="isFree()" classname="com.shop.CartTest$Empty" time="0.001"/>
  <testcase name="works()" classname="com.shop.CartTest$Empty" time="0.009">
    <failure message="org.opentest4j.AssertionFailedError: expected: &lt;0&gt; but was: &lt;1&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: expected: &lt;0&gt; but was: &lt;1&gt;
	at com.shop.CartTest$Empty.works(CartTest.java:35)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
