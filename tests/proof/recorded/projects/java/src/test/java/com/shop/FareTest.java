package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FareTest {
    @ParameterizedTest
    @ValueSource(ints = {5})
    void adult(int price) {}

    @ParameterizedTest
    @ValueSource(ints = {2})
    void child(int price) {
        assertEquals(3, price);
    }
}
