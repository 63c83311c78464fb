package dialect

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// copiesTable exists only in a MySQL that has been copied into, and has a row until that has finished.
const copiesTable = "unfinished_copies"

// BeginCopy marks a MySQL as holding only a part of its rows.
func (db *Database) BeginCopy(ctx context.Context) error {
	const create = "CREATE TABLE IF NOT EXISTS " + copiesTable + " (id INT NOT NULL PRIMARY KEY)"
	if _, err := db.Writers.ExecContext(ctx, create); err != nil {
		return err
	}
	_, err := db.Writers.ExecContext(ctx, "INSERT IGNORE INTO "+copiesTable+" (id) VALUES (1)")
	return err
}

// FinishCopy undoes BeginCopy.
func (db *Database) FinishCopy(ctx context.Context) error {
	_, err := db.Writers.ExecContext(ctx, "DELETE FROM "+copiesTable)
	return err
}

// HasUnfinishedCopy reports whether a MySQL is so marked.
func (db *Database) HasUnfinishedCopy(ctx context.Context) (bool, error) {
	var marks int
	err := db.Readers.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+copiesTable).Scan(&marks)
	// A user whose grants name each table is denied one that does not exist.
	if number := mysqlNumber(err); number == mysqlUnknownTable || number == mysqlTableDenied {
		return false, nil
	}
	return marks > 0, err
}

// NewestSQLiteOrder returns IDs of "" if a data folder has no order. It needs no particular version of the schema.
func NewestSQLiteOrder(ctx context.Context, dataDir string) (cityID, orderID string, _ error) {
	path, err := filepath.Abs(filepath.Join(dataDir, SQLiteFile))
	if err != nil {
		return "", "", err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "", "", nil
	}
	connector, err := newSQLiteConnector(path, sqliteReaderOptions)
	if err != nil {
		return "", "", err
	}
	db := poolSQLite(connector, 1)
	err = db.QueryRowContext(ctx, "SELECT city, id FROM orders ORDER BY id DESC LIMIT 1").Scan(&cityID, &orderID)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return cityID, orderID, errors.Join(err, db.Close())
}
