package cart

import "testing"

func TestTotal(t *testing.T) {
	t.Run("rounds once (at the end)", func(t *testing.T) {})
	t.Run("with tax", func(t *testing.T) {
		t.Errorf("got %d, want %d", 5, 6)
	})
}

func TestTotalEmpty(t *testing.T) {}

func TestNight(t *testing.T) {
	t.Skip("The night ferry does not sail yet.")
}
