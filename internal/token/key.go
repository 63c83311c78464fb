package token

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const keyBytes = 32

// Key signs and verifies tokens.
type Key struct{ secret []byte }

// LoadKey reads the key in a file, making both if the file does not exist.
// Processes that start together all get the same key.
func LoadKey(path string) (key Key, created bool, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if created, err = createKeyFile(path); err != nil {
			return Key{}, false, fmt.Errorf("making the signing key: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return Key{}, false, fmt.Errorf("reading the signing key: %w", err)
	}
	// An editor may have added a byte-order mark or a line ending.
	secret, err := hex.DecodeString(string(bytes.Trim(text, "\ufeff \t\r\n")))
	if err != nil || len(secret) < keyBytes {
		const tooShort = "the signing key in %s must be at least %d hexadecimal digits"
		return Key{}, false, fmt.Errorf(tooShort, path, 2*keyBytes)
	}
	return Key{secret: secret}, created, nil
}

func createKeyFile(path string) (created bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if _, err := os.Stat(path); err == nil {
		return false, nil
	}
	// Renaming a finished file means that no reader, and no crash, finds half a key.
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return false, err
	}
	secret := make([]byte, keyBytes)
	rand.Read(secret)
	_, err = fmt.Fprintf(file, "%x\n", secret)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return false, errors.Join(err, os.Remove(file.Name()))
	}
	return true, os.Rename(file.Name(), path)
}
