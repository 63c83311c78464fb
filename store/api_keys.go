package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	credentials "github.com/courierd/courierd/store/internal/ent/credential"
)

// APIKey is what is kept of a merchant's key.
type APIKey struct {
	City, ID, MerchantID, Name, Hash string
	CreateTime                       time.Time
	// ExpireTime is zero until it is rotated or revoked.
	ExpireTime time.Time
}

// CreateAPIKey stores a key.
func (s *Store) CreateAPIKey(ctx context.Context, k APIKey) (APIKey, error) {
	k.CreateTime = s.Now()
	return k, createAPIKey(ctx, s.writer, k)
}

func createAPIKey(ctx context.Context, db *ent.Client, k APIKey) error {
	return db.Credential.Create().SetCity(k.City).SetKeyID(k.ID).SetMerchantID(k.MerchantID).SetName(k.Name).SetHash(k.Hash).SetCreatedAt(k.CreateTime).Exec(ctx)
}

// EndAPIKey makes a key end within a time.
func (s *Store) EndAPIKey(ctx context.Context, city, id string, within time.Duration) error {
	return endAPIKey(ctx, s.writer, city, id, s.Now().Add(within))
}

func endAPIKey(ctx context.Context, db *ent.Client, city, id string, end time.Time) error {
	return db.Credential.Update().Where(credentials.City(city), credentials.KeyID(id),
		credentials.Or(credentials.ExpiresAtIsNil(), credentials.ExpiresAtGT(end))).SetExpiresAt(end).Exec(ctx)
}

// RotateAPIKey stores a key's successor, unless it is stored already, and ends the key within
// a time. With once, it refuses a key that is ending.
func (s *Store) RotateAPIKey(ctx context.Context, id string, within time.Duration, successor APIKey, once bool) (APIKey, error) {
	err := s.update(ctx, successor.City, func(tx *transaction) error {
		tx.quiet, successor.CreateTime = true, tx.now
		if err := createAPIKey(ctx, tx.db, successor); err != nil {
			return err
		}
		ended, err := tx.db.Credential.Update().Where(credentials.City(tx.city()), credentials.KeyID(id), credentials.ExpiresAtIsNil()).
			SetExpiresAt(tx.now.Add(within)).Save(ctx)
		if err != nil || ended == 1 {
			return err
		}
		if once {
			return refusal.New(refusal.PermissionDenied, "this key has been rotated already; repeat that request with its Idempotency-Key, or ask the operator")
		}
		return endAPIKey(ctx, tx.db, tx.city(), id, tx.now.Add(within))
	})
	if dialect.DuplicateKey(err) {
		return s.APIKey(ctx, successor.City, successor.ID)
	}
	return successor, err
}

// APIKey returns one key.
func (s *Store) APIKey(ctx context.Context, city, id string) (APIKey, error) {
	row, err := s.reader.Credential.Query().Where(credentials.City(city), credentials.KeyID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return APIKey{}, APIKeyNotFound(id)
	}
	if err != nil {
		return APIKey{}, err
	}
	return apiKeyOf(row), nil
}

// APIKeyNotFound is the refusal for one that does not exist, or is somebody else's.
func APIKeyNotFound(id string) error {
	return refusal.New(refusal.NotFound, "API key %.20q is not found", id)
}

// APIKeys lists, by ID, one merchant's or with "" all.
func (s *Store) APIKeys(ctx context.Context, city, merchantID string, page Page) ([]APIKey, error) {
	query := s.reader.Credential.Query().Where(credentials.City(city), credentials.KeyIDGT(page.After))
	if merchantID != "" {
		query.Where(credentials.MerchantID(merchantID))
	}
	rows, err := query.Order(credentials.ByKeyID()).Limit(page.Size).All(ctx)
	return lists.Map(rows, apiKeyOf), err
}

func apiKeyOf(row *ent.Credential) APIKey {
	return APIKey{
		City: row.City, ID: row.KeyID, MerchantID: row.MerchantID, Name: row.Name, Hash: row.Hash,
		CreateTime: row.CreatedAt.UTC(), ExpireTime: row.ExpiresAt.UTC(),
	}
}
