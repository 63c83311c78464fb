package peer

import (
	"bytes"
	"encoding/gob"
	"os"
	"reflect"
	"testing"
)

func TestANodeThatSpeaksOnlyGobIsFollowed(t *testing.T) {
	released := newMesh("a", 1)
	address := listen(t, released, released.registerGob)
	heard, err := followTwice(t, newMesh("b", 1), released, "a", address)
	if heard != "whole news " {
		t.Errorf("heard %q, then %v", heard, err)
	}
}

// The file is filled[news](), as the first release encodes it from its own types.
func TestAllThatTheReleaseSendsIsUnderstoodAndSentBackAlike(t *testing.T) {
	var theirs gobNews
	must(0, gob.NewDecoder(bytes.NewReader(must(os.ReadFile("testdata/release.gob")))).Decode(&theirs))
	if want := filled[gobNews](); !reflect.DeepEqual(theirs, want) {
		t.Errorf("read %+v\nwant %+v", theirs, want)
	}
	if ours := gobNewsOf(theirs.news()); !reflect.DeepEqual(ours, theirs) {
		t.Errorf("heard %+v\n sent %+v", theirs, ours)
	}
}
