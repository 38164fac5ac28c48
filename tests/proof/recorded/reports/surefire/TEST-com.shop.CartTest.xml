<?xml version="1.0" encoding="UTF-8"?>
<testsuite version="3.0.2" name="com.shop.CartTest" time="0.204" tests="0" errors="0" skipped="0" failures="0">
  <testcase name="sailsAtNight" classname="A cart" time="0.0">
    <skipped message="void com.shop.CartTest.sailsAtNight() is @Disabled"/>
  </testcase>
  <testcase name="rounds(int)[1]" classname="A cart" time="0.014"/>
  <testcase name="rounds(int)[2]" classname="A cart" time="0.006">
    <failure message="expected: &lt;5&gt; but was: &lt;6&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <5> but was: <6>
	at com.shop.CartTest.rounds(CartTest.java:23)
]]></failure>
  </testcase>
  <testcase name="worksTwice" classname="A cart" time="0.025">
    <failure message="the tax is missing ==&gt; expected: &lt;6&gt; but was: &lt;5&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: the tax is missing ==> expected: <6> but was: <5>
	at com.shop.CartTest.worksTwice(CartTest.java:17)
]]></failure>
  </testcase>
  <testcase name="works" classname="A cart" time="0.016"/>
  <testcase name="works" classname="when empty" time="0.019">
    <failure message="expected: &lt;0&gt; but was: &lt;1&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <0> but was: <1>
	at com.shop.CartTest$Empty.works(CartTest.java:35)
]]></failure>
  </testcase>
  <testcase name="isFree" classname="when empty" time="0.014"/>
</testsuite>