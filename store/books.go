package store

import (
	"context"
	"errors"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/payout"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	books "github.com/courierd/courierd/store/internal/ent/book"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

// endOfTime is after every line.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// bookingTime returns the time for a transaction's new lines. Its lock makes closeBooks wait for the commit.
// A transaction that comes later sees what was closed, so no clock, however wrong, books a line there.
func (tx *transaction) bookingTime(ctx context.Context) (time.Time, error) {
	rows, err := tx.db.Book.Query().Where(dialect.LockShared).Select(books.FieldClosedAt).All(ctx)
	// The transaction's own time may be from before a wait, and in a day that is over.
	now := tx.shard.Now()
	if len(rows) > 0 && rows[0].ClosedAt.After(now) {
		now = rows[0].ClosedAt.UTC()
	}
	return now, err
}

// closeBooks returns once every line before a moment is committed, and no more can come.
func (s *Shard) closeBooks(ctx context.Context, until time.Time) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		stillOpen := books.Or(books.ClosedAtIsNil(), books.ClosedAtLT(until))
		return tx.db.Book.Update().Where(stillOpen).SetClosedAt(until).Exec(ctx)
	})
}

// Books says from when the city's books count.
func (s *Shard) Books(ctx context.Context) (payout.Books, error) { return readBooks(ctx, s.reader) }

func readBooks(ctx context.Context, db *ent.Client) (payout.Books, error) {
	row, err := db.Book.Query().Only(ctx)
	switch {
	case ent.IsNotFound(err):
		// An earlier release made the city, during an upgrade.
		return payout.Books{NeedsOpening: true, OpenTime: payout.Beginning}, nil
	case err != nil:
		return payout.Books{}, err
	case row.OpenedAt.IsZero():
		return payout.Books{NeedsOpening: row.NeedsOpening, OpenTime: payout.Beginning}, nil
	}
	return payout.Books{Opened: true, OpenTime: row.OpenedAt.UTC()}, nil
}

// openedBooks is Books for a change that rests on their start, which it fixes if nobody has.
func (s *Shard) openedBooks(ctx context.Context) (payout.Books, error) {
	state, err := s.Books(ctx)
	switch {
	case err != nil || state.Opened:
		return state, err
	case state.NeedsOpening:
		return state, payout.ErrNotOpened
	}
	err = s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		return tx.db.Book.Update().Where(books.OpenedAtIsNil()).SetOpenedAt(payout.Beginning).Exec(ctx)
	})
	if err != nil {
		return state, err
	}
	return s.Books(ctx)
}

// spanThrough returns the city, and all of its books to the end of a day. With final set, it closes them.
func (s *Shard) spanThrough(ctx context.Context, endDate string, final bool) (city.City, payout.Span, error) {
	in, cityErr := s.City(ctx)
	state, booksErr := s.Books(ctx)
	if cityErr != nil || booksErr != nil {
		return in, payout.Span{}, errors.Join(cityErr, booksErr)
	}
	span, err := payout.Through(endDate, state, in, s.Now())
	if err != nil || !final {
		return in, span, err
	}
	if state, err = s.openedBooks(ctx); err != nil {
		return in, span, err
	}
	if span, err = payout.Through(endDate, state, in, s.Now()); err != nil {
		return in, span, err
	}
	return in, span, s.closeBooks(ctx, span.Until)
}

// OpenBooks settles every merchant's and courier's lines from before a moment, and books what was still owed.
// A repeat changes nothing.
func (s *Shard) OpenBooks(ctx context.Context, start time.Time, owed []payout.Opening, by order.Actor) error {
	err := s.update(ctx, func(tx *transaction) error {
		// ent's own way to ignore a conflict sets every column, and Vitess lets nothing set the city.
		keep := func(u *ent.BookUpsert) { u.SetIgnore(books.FieldNeedsOpening) }
		return tx.db.Book.Create().SetNeedsOpening(true).OnConflictColumns(books.FieldCity).Update(keep).Exec(ctx)
	})
	if err != nil {
		return err
	}
	if err := s.closeBooks(ctx, start); err != nil {
		return err
	}
	movements, err := s.settlementsBefore(ctx, start)
	if err != nil {
		return err
	}
	for _, o := range owed {
		movements = append(movements, payout.Movement{Account: o.Account, Kind: ledger.OpeningBalance, Minor: o.Minor})
	}
	in, err := s.City(ctx)
	if err != nil {
		return err
	}
	return s.update(ctx, func(tx *transaction) error {
		opened, err := tx.db.Book.Update().Where(books.OpenedAtIsNil()).SetOpenedAt(start).Save(ctx)
		if err != nil {
			return err
		}
		if opened == 0 {
			return tx.checkSameOpening(ctx, start, owed)
		}
		return tx.saveOpening(ctx, movements, in, by)
	})
}

// settlementsBefore returns the movements that would bring every account to zero at a moment.
func (s *Shard) settlementsBefore(ctx context.Context, start time.Time) (movements []payout.Movement, _ error) {
	for _, family := range []ledger.AccountName{ledger.Merchant, ledger.Courier} {
		err := s.eachParty(ctx, family, func(party string) error {
			sums, err := s.sums(ctx, s.lister, family.Of(party), payout.Beginning, start)
			if total := sums.Total(); total != 0 {
				settlement := payout.Movement{Account: family.Of(party), Kind: ledger.SettledOutside, Minor: total}
				movements = append(movements, settlement)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return movements, nil
}

func (tx *transaction) saveOpening(ctx context.Context, all []payout.Movement, in city.City, by order.Actor) error {
	counts := make(map[ledger.Account]int)
	var postings []ledger.Posting
	for i := range all {
		m := &all[i]
		counts[m.Account]++
		m.ID = RequestID(string(m.Kind), string(m.Account.Name), m.Account.Party)
		m.Number, m.Reason, m.ActorID, m.Time = counts[m.Account], "the books were opened", by.ID, tx.now
		postings = append(postings, m.Posting(in.Currency))
	}
	if err := insertAll(ctx, all, tx.db.Movement.MapCreateBulk, setMovement); err != nil {
		return err
	}
	return tx.book(ctx, postings...)
}

func (tx *transaction) checkSameOpening(ctx context.Context, start time.Time, owed []payout.Opening) error {
	state, err := readBooks(ctx, tx.db)
	same := state.OpenTime.Equal(start)
	for _, o := range owed {
		minor, readErr := openingBalance(ctx, tx.db, o.Account)
		same, err = same && minor == o.Minor, errors.Join(err, readErr)
	}
	if err != nil || same {
		return err
	}
	return refusal.New(refusal.AlreadyExists, "the books have been opened, or have an invoice, a payment or a pay run")
}

// sums adds up an account's lines in a stretch of time, from its index alone.
// It is SQL of the store's own, since ent's grouped queries cannot name an index.
func (s *Shard) sums(
	ctx context.Context, db *ent.Client, account ledger.Account, from, until time.Time,
) (sums payout.Sums, err error) {
	query := "SELECT kind, SUM(minor) AS minor, COUNT(*) AS count FROM " +
		dialect.ThroughIndex(s.store.db.Name, lines.Table, linesByParty) +
		" WHERE city = ? AND account = ? AND party = ? AND created_at >= ? AND created_at < ? GROUP BY kind"
	rows, err := db.QueryContext(ctx, query, s.cityID, string(account.Name), account.Party, from.UTC(), until.UTC())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	err = entsql.ScanSlice(rows, &sums)
	return sums, err
}

// parties returns, by ID, some of those who have lines in a family of accounts. It reads one entry for each.
func (s *Shard) parties(ctx context.Context, family ledger.AccountName, page Page) (found []string, _ error) {
	for after := page.After; len(found) < page.Size; after = found[len(found)-1] {
		next, err := s.lister.LedgerLine.Query().
			Where(lines.Account(family), lines.PartyGT(after), throughIndex(lines.Table, linesByParty)).
			Where(func(s *entsql.Selector) { s.OrderBy(lines.FieldParty) }).
			Limit(1).
			Select(lines.FieldParty).
			Strings(ctx)
		if err != nil || len(next) == 0 {
			return found, err
		}
		found = append(found, next[0])
	}
	return found, nil
}

func (s *Shard) eachParty(ctx context.Context, family ledger.AccountName, visit func(party string) error) error {
	for page := (Page{Size: 1}); ; {
		next, err := s.parties(ctx, family, page)
		if err != nil || len(next) == 0 {
			return err
		}
		page.After = next[0]
		if err := visit(page.After); err != nil {
			return err
		}
	}
}
