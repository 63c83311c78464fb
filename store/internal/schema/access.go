package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"

	"github.com/courierd/courierd/internal/order"
)

// Credential is a row of credentials: a merchant's API key.
type Credential struct{ ent.Schema }

// Fields lists the columns.
func (Credential) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("key_id"),
		field.String("merchant_id"),
		field.String("name"),
		field.String("hash"),
		field.Time("created_at"),
		field.Time("expires_at").Optional(),
	}
}

// Document is a row of documents.
type Document struct{ ent.Schema }

// Fields lists the columns.
func (Document) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.String("file_id"),
		field.JSON("file", order.File{}),
	}
}

// Discard is a row of discards: a file that is erased, but for its bytes.
type Discard struct{ ent.Schema }

// Fields lists the columns.
func (Discard) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("path"),
	}
}
