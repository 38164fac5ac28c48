<?xml version="1.0" encoding="UTF-8"?>
<testsuite version="3.0.2" name="com.shop.PierTest" time="0.008" tests="1" errors="1" skipped="0" failures="0">
  <testcase name="" classname="com.shop.PierTest" time="0.008">
    <error message="the pier is closed" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: the pier is closed
	at com.shop.PierTest.open(PierTest.java:8)
]]></error>
  </testcase>
</testsuite>