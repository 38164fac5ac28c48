package cart

import "testing"

func TestTotalEmpty(t *testing.T) {
	var seats []int
	_ = seats[0]
}
