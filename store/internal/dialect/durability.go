package dialect

import (
	"context"
	"fmt"

	entdialect "entgo.io/ent/dialect"
)

// Risks names each setting of MySQL's under which a crash could lose what was acknowledged.
func (db *Database) Risks(ctx context.Context) (risks []string, err error) {
	if db.Name != entdialect.MySQL {
		return nil, nil
	}
	var flush, syncBinlog int
	var binlog bool
	var doublewrite string
	const query = "SELECT @@innodb_flush_log_at_trx_commit, @@sync_binlog, @@log_bin, @@innodb_doublewrite"
	err = db.Readers.QueryRowContext(ctx, query).Scan(&flush, &syncBinlog, &binlog, &doublewrite)
	if err != nil {
		return nil, err
	}
	if flush != 1 {
		risks = append(risks, fmt.Sprintf("innodb_flush_log_at_trx_commit is %d; set it to 1", flush))
	}
	if binlog && syncBinlog != 1 {
		risks = append(risks, fmt.Sprintf("sync_binlog is %d; set it to 1", syncBinlog))
	}
	if doublewrite == "OFF" || doublewrite == "0" || doublewrite == "DETECT_ONLY" {
		const risk = "innodb_doublewrite is %s; turn it on, unless the disk writes whole pages at once"
		risks = append(risks, fmt.Sprintf(risk, doublewrite))
	}
	return risks, nil
}
