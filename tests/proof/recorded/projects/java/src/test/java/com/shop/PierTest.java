package com.shop;

import org.junit.jupiter.api.*;

class PierTest {
    @BeforeAll
    static void open() {
        throw new IllegalStateException("the pier is closed");
    }

    @Test
    void docks() {}
}
