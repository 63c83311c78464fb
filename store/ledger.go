package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/ent"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
)

func (b *batch) saveBooks(ctx context.Context) error { return b.book(ctx, b.postings()...) }

// book adds the lines that would make the ledger hold what each source says that it should.
// The sources' own rows are already written, so nobody else can be booking for them.
func (tx *transaction) book(ctx context.Context, postings ...ledger.Posting) error {
	booked, err := tx.bookedSoFar(ctx, postings)
	if err != nil {
		return err
	}
	var missing []ledger.Line
	for _, posting := range postings {
		missing = append(missing, posting.Lines(booked[sourceOf(posting.Entry)])...)
	}
	if len(missing) == 0 {
		return nil
	}
	now, err := tx.bookingTime(ctx)
	if err != nil {
		return err
	}
	rows := lists.Map(missing, func(line ledger.Line) []column { return lineColumns(line, now) })
	return tx.insertRows(ctx, lines.Table, rows)
}

// postings returns those of the orders whose books may have changed, and those of any other source.
func (b *batch) postings() (postings []ledger.Posting) {
	for _, d := range b.drafts {
		posting := d.Posting()
		if before := b.asRead(d); before == nil || !before.Books().Equal(posting.Books) {
			postings = append(postings, posting)
		}
	}
	for _, p := range b.proposals {
		postings = append(postings, p.postings...)
	}
	return postings
}

// source is one thing that has books, such as one order.
type source struct {
	kind ledger.Source
	id   string
}

func sourceOf(entry ledger.Entry) source { return source{kind: entry.Source, id: entry.ID} }

func (tx *transaction) bookedSoFar(ctx context.Context, postings []ledger.Posting) (map[source][]ledger.Line, error) {
	var ids []string
	for _, posting := range postings {
		if !posting.First {
			ids = append(ids, posting.Entry.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := tx.db.LedgerLine.Query().Where(lines.SourceIDIn(ids...)).All(ctx)
	booked := make(map[source][]ledger.Line)
	for _, line := range lists.Map(rows, lineOf) {
		booked[sourceOf(line.Entry)] = append(booked[sourceOf(line.Entry)], line)
	}
	return booked, err
}

func lineColumns(line ledger.Line, booked time.Time) []column {
	return []column{
		{lines.FieldSource, line.Entry.Source},
		{lines.FieldSourceID, line.Entry.ID},
		{lines.FieldSourceVersion, line.Entry.Version},
		{lines.FieldKind, line.Kind},
		{lines.FieldAccount, line.Account.Name},
		{lines.FieldParty, line.Account.Party},
		{lines.FieldCurrency, line.Currency},
		{lines.FieldMinor, line.Minor},
		{lines.FieldMemo, line.Memo},
		{lines.FieldCreatedAt, booked},
	}
}

func lineOf(row *ent.LedgerLine) ledger.Line {
	return ledger.Line{
		Entry: ledger.Entry{Source: row.Source, ID: row.SourceID, Version: row.SourceVersion},
		Key:   ledger.Key{Kind: row.Kind, Account: row.Account.Of(row.Party), Currency: row.Currency},
		Minor: row.Minor,
		Memo:  row.Memo,
		Time:  row.CreatedAt.UTC(),
	}
}
