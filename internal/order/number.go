package order

import "strings"

// Crockford's base 32 has no letters that are mistaken for digits.
const numberAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

const numberLength = 8

// NewNumber turns random bits into an order number such as "7K3M-9QXD".
func NewNumber(random uint64) string {
	var symbols [numberLength]byte
	for i := range symbols {
		symbols[i] = numberAlphabet[random%uint64(len(numberAlphabet))]
		random /= uint64(len(numberAlphabet))
	}
	return CanonicalNumber(string(symbols[:]))
}

var misheard = strings.NewReplacer("-", "", " ", "", "O", "0", "I", "1", "L", "1")

// CanonicalNumber returns the stored form of a number that a person typed.
func CanonicalNumber(typed string) string {
	symbols := misheard.Replace(strings.ToUpper(typed))
	if len(symbols) != numberLength {
		return typed
	}
	return symbols[:numberLength/2] + "-" + symbols[numberLength/2:]
}
