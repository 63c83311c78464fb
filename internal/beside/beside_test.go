package beside

import (
	"slices"
	"testing"
)

func TestAPanicReachesTheCallerOnceAllHaveEnded(t *testing.T) {
	for faulty := range 3 {
		ended := make([]bool, 3)
		var cause any
		func() {
			defer func() { cause = recover() }()
			Each(len(ended), func(i int) {
				ended[i] = true
				if i == faulty {
					panic(i)
				}
			})
		}()
		if cause != faulty || slices.Contains(ended, false) {
			t.Errorf("number %d panicked; the caller got %v, and these had ended: %v", faulty, cause, ended)
		}
	}
}
