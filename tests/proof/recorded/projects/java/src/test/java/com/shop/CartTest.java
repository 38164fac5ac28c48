package com.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisplayName("A cart")
class CartTest {
    @Test
    @DisplayName("adds up (with tax)")
    void works() {}

    @Test
    void worksTwice() {
        assertEquals(6, 5, "the tax is missing");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6})
    void rounds(int price) {
        assertEquals(5, price);
    }

    @Test
    @Disabled
    void sailsAtNight() {}

    @Nested
    @DisplayName("when empty")
    class Empty {
        @Test
        void works() {
            assertEquals(0, 1);
        }

        @Test
        void isFree() {}
    }
}
