<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.shop.PierTest" tests="1" skipped="0" failures="1" errors="0" timestamp="2026-12-30T07:51:40.437Z" time="0.009">
  <properties/>
  <testcase name="initializationError" classname="com.shop.PierTest" time="0.001">
    <failure message="java.lang.IllegalStateException: the pier is closed" type="java.lang.IllegalStateException">java.lang.IllegalStateException: the pier is closed
	at com.shop.PierTest.open(PierTest.java:8)
</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
  <system-err><![CDATA[]]></system-err>
</testsuite>
