package store

import (
	"context"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	documents "github.com/courierd/courierd/store/internal/ent/document"
)

const maxDocuments = 50

// AddProof gives an order a file whose bytes are stored. If the order does not take these
// bytes, because it has them already or refuses them, they are discarded.
func (s *Store) AddProof(ctx context.Context, city, orderID string, f order.File, by order.Actor) (order.File, error) {
	o, err := s.withOrder(ctx, city, orderID, func(_ *proposal, d *order.Draft) error {
		return d.AddFile(f, order.Cause{Actor: by, Time: s.Now()})
	})
	kept, _ := o.Proof.File(f.ID)
	return kept, s.unlessKept(ctx, city, f, kept, err)
}

// AddDocument does the same for a courier.
func (s *Store) AddDocument(ctx context.Context, city, courierID string, f order.File) (kept order.File, err error) {
	_, err = s.withCourier(ctx, city, courierID, func(p *proposal, _ *courier.Courier) error {
		held, err := readDocuments(ctx, s.reader, city, courierID)
		switch i := slices.IndexFunc(held, func(other order.File) bool { return other.ID == f.ID }); {
		case err != nil:
			return err
		case i >= 0:
			kept = held[i]
			return nil
		case len(held) >= maxDocuments:
			return refusal.New(refusal.LimitReached, "courier %s has %d documents, which is the limit; delete one", courierID, len(held))
		}
		kept = f
		kept.CreateTime = s.Now()
		create := kept
		p.also = func(ctx context.Context, tx *transaction) error {
			return conflictIfDuplicate(tx.db.Document.Create().SetCity(city).SetCourierID(courierID).SetFileID(f.ID).SetFile(create).Exec(ctx))
		}
		return nil
	})
	return kept, s.unlessKept(ctx, city, f, kept, err)
}

// unlessKept leaves the bytes alone after a failure, since the commit may have happened.
func (s *Store) unlessKept(ctx context.Context, city string, given, kept order.File, err error) error {
	if refusal.ReasonOf(err) != "" || err == nil && kept.Path != given.Path {
		if err := s.writer.Discard.Create().SetCity(city).SetPath(given.Path).Exec(ctx); err != nil {
			return err
		}
	}
	return err
}

// Documents returns a courier's, oldest first.
func (s *Store) Documents(ctx context.Context, city, courierID string) ([]order.File, error) {
	if _, err := s.Courier(ctx, city, courierID); err != nil {
		return nil, err
	}
	return readDocuments(ctx, s.reader, city, courierID)
}

func readDocuments(ctx context.Context, db *ent.Client, city, courierID string) ([]order.File, error) {
	rows, err := db.Document.Query().Where(documents.City(city), documents.CourierID(courierID)).All(ctx)
	slices.SortFunc(rows, func(a, b *ent.Document) int { return a.ID - b.ID })
	return lists.Map(rows, func(row *ent.Document) order.File { return row.File }), err
}

// DeleteDocument erases one.
func (s *Store) DeleteDocument(ctx context.Context, city, courierID, id string) error {
	return s.update(ctx, city, func(tx *transaction) error {
		row, err := tx.db.Document.Query().Where(documents.City(city), documents.CourierID(courierID), documents.FileID(id)).Only(ctx)
		if ent.IsNotFound(err) {
			return FileNotFound(id)
		}
		if err != nil {
			return err
		}
		if err := exactlyOne(tx.db.Document.Delete().Where(documents.ID(row.ID)).Exec(ctx)); err != nil {
			return err
		}
		return tx.discard(ctx, row.File.Path)
	})
}

// FileNotFound is the refusal for a file that does not exist.
func FileNotFound(id string) error {
	return refusal.New(refusal.NotFound, "file %.64q is not found", id)
}
