package api

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

type listRequest interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// listPage fetches one page of a list, and returns the token of the next. A token
// holds the last key, so rows that come or go between pages shift nothing, and a
// digest of the filters, so that it cannot be used with others by mistake.
func listPage[Row any](request listRequest, fetch func(store.Page) ([]Row, error), keyOf func(Row) string) ([]Row, string, error) {
	digest, err := filterDigest(request)
	if err != nil {
		return nil, "", err
	}
	var after string
	if given := request.GetPageToken(); given != "" {
		decoded, err := base64.RawURLEncoding.DecodeString(given)
		var matches bool
		if after, matches = strings.CutPrefix(string(decoded), digest); err != nil || !matches {
			return nil, "", errBadPageToken
		}
	}
	size := min(int(cmp.Or(request.GetPageSize(), defaultPageSize)), maxPageSize)
	rows, err := fetch(store.Page{After: after, Size: size + 1})
	if err != nil || len(rows) <= size {
		return rows, "", err
	}
	return rows[:size], base64.RawURLEncoding.EncodeToString([]byte(digest + keyOf(rows[size-1]))), nil
}

// listNumbered is listPage for a list whose key is a number. The first page starts beyond start.
func listNumbered[Rows ~[]Row, Row any](request listRequest, start int, fetch func(beyond, limit int) (Rows, error), keyOf func(Row) int) ([]Row, string, error) {
	return listPage(request, func(page store.Page) ([]Row, error) {
		beyond, err := strconv.Atoi(cmp.Or(page.After, strconv.Itoa(start)))
		if err != nil {
			return nil, errBadPageToken
		}
		return fetch(beyond, page.Size)
	}, func(row Row) string { return strconv.Itoa(keyOf(row)) })
}

var errBadPageToken = refusal.Invalid("page_token", "is not the next_page_token of this list with these filters")

func filterDigest(request listRequest) (string, error) {
	filters := proto.Clone(request).ProtoReflect()
	fields := filters.Descriptor().Fields()
	filters.Clear(fields.ByName("page_size"))
	filters.Clear(fields.ByName("page_token"))
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(filters.Descriptor().Name()), filters.Interface())
	sum := sha256.Sum256(encoded)
	return string(sum[:6]), err
}
