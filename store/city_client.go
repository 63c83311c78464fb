package store

import (
	"context"
	"fmt"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/store/internal/ent"
	cities "github.com/courierd/courierd/store/internal/ent/city"
	"github.com/courierd/courierd/store/internal/ent/intercept"
)

// cityColumn is the shard key.
const cityColumn = "city"

// newCityClient returns a client that adds a city to every query, change and new row.
func newCityClient(driver entdialect.Driver, cityID string) *ent.Client {
	client := ent.NewClient(ent.Driver(driver))
	client.Intercept(intercept.TraverseFunc(func(_ context.Context, query intercept.Query) error {
		query.WhereP(inCity(query.Type(), cityID))
		return nil
	}))
	client.Use(func(next ent.Mutator) ent.Mutator {
		return ent.MutateFunc(func(ctx context.Context, mutation ent.Mutation) (ent.Value, error) {
			if err := confine(mutation, cityID); err != nil {
				return nil, err
			}
			return next.Mutate(ctx, mutation)
		})
	})
	return client
}

// hasCityAsID reports whether a table has one row for each city, under the city's own ID.
func hasCityAsID(entType string) bool { return entType == ent.TypeCity || entType == ent.TypeFeed }

func inCity(entType, cityID string) func(*entsql.Selector) {
	column := cityColumn
	if hasCityAsID(entType) {
		column = cities.FieldID
	}
	return func(s *entsql.Selector) { s.Where(entsql.EQ(column, cityID)) }
}

// confine keeps an update or a delete to one city, and puts a new row in it.
func confine(mutation ent.Mutation, cityID string) error {
	filterable, canFilter := mutation.(interface {
		WhereP(...func(*entsql.Selector))
	})
	named, canName := mutation.(interface{ SetID(string) })
	creates := mutation.Op().Is(ent.OpCreate)
	switch {
	case !creates && canFilter:
		filterable.WhereP(inCity(mutation.Type(), cityID))
		return nil
	case creates && !hasCityAsID(mutation.Type()):
		return mutation.SetField(cityColumn, cityID)
	case creates && canName:
		named.SetID(cityID)
		return nil
	}
	return fmt.Errorf("a change of type %T cannot be kept to one city", mutation)
}
