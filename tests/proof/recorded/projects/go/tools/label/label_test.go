package label

import "testing"

func TestLabel(t *testing.T) {}
