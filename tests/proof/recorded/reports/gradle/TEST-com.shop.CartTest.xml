<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="A cart" tests="5" skipped="1" failures="2" errors="0" timestamp="2026-12-30T07:51:40.074Z" time="0.309">
  <properties/>
  <testcase name="sailsAtNight()" classname="com.shop.CartTest" time="0.007">
    <skipped/>
  </testcase>
  <testcase name="[1] 5" classname="com.shop.CartTest" time="0.054"/>
  <testcase name="[2] 6" classname="com.shop.CartTest" time="0.048">
    <failure message="org.opentest4j.AssertionFailedError: expected: &lt;5&gt; but was: &lt;6&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: expected: &lt;5&gt; but was: &lt;6&gt;
	at com.shop.CartTest.rounds(CartTest.java:23)
</failure>
  </testcase>
  <testcase name="worksTwice()" classname="com.shop.CartTest" time="0.011">
    <failure message="org.opentest4j.AssertionFailedError: the tax is missing ==&gt; expected: &lt;6&gt; but was: &lt;5&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: the tax is missing ==&gt; expected: &lt;6&gt; but was: &lt;5&gt;
	at com.shop.CartTest.worksTwice(CartTest.java:17)
</failure>
  </testcase>
  <testcase name="adds up (with tax)" classname="com.shop.CartTest" time="0.0"/>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
