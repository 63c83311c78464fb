package wake

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALoopGetsOnePassInARestAndGoesOnAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rest Rest
		passes := make(chan struct{}, 1000)
		go func() {
			for pacer := (Pacer{Rest: &rest}); pacer.After(t.Context(), time.Second); {
				passes <- struct{}{}
			}
		}()
		expect := func(after time.Duration, want int) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if len(passes) != want {
				t.Fatalf("%d passes, want %d", len(passes), want)
			}
		}
		expect(2500*time.Millisecond, 2)
		rest.Begin(time.Now())
		expect(time.Hour, 3)
		rest.Stir()
		expect(2500*time.Millisecond, 6)
	})
}

func TestNoRestBeginsOnALookThatAChangeHasOvertaken(t *testing.T) {
	var rest Rest
	looked := time.Now()
	rest.Stir()
	if rest.Begin(looked) != nil || rest.Resting() {
		t.Error("it rests")
	}
}
