package broken

import "testing"

func TestDiscount(t *testing.T) {
	Discount(10)
}
