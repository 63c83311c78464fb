//go:build unix

package vtcombo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

// The fields of SetShardTabletControlRequest, RebuildKeyspaceGraphRequest, RefreshStateRequest and TabletAlias, in
// Vitess's vtctldata.proto and topodata.proto. Writing them out keeps all of Vitess out of this module.
const (
	keyspaceField            = 1
	shardField               = 2
	tabletTypeField          = 3
	deniedTablesField        = 5
	disableQueryServiceField = 6
	removeField              = 7

	aliasField = 1
	cellField  = 1
	uidField   = 2

	primaryTablets = 1
)

// StopServing makes a shard's primary refuse every statement, as Reshard does to its source at the cut-over.
func (v *Vitess) StopServing(ctx context.Context, shard string) error {
	return v.controlPrimary(ctx, shard, numberField(disableQueryServiceField, 1))
}

// Serve undoes StopServing. No other shard may be stopped.
func (v *Vitess) Serve(ctx context.Context, shard string) error {
	if err := v.controlPrimary(ctx, shard, nil); err != nil {
		return err
	}
	// That leaves a record of the control. vtgate takes any for a cut-over that is still under way,
	// and would hold the shard's statements until its buffer gave up.
	return v.call(ctx, "RebuildKeyspaceGraph", textField(keyspaceField, Keyspace))
}

// DenyTable makes a shard's primary refuse the statements for a table, as MoveTables does at the cut-over.
func (v *Vitess) DenyTable(ctx context.Context, shard, table string) error {
	return v.controlPrimary(ctx, shard, textField(deniedTablesField, table))
}

// AllowTable undoes DenyTable.
func (v *Vitess) AllowTable(ctx context.Context, shard, table string) error {
	return v.controlPrimary(ctx, shard, append(textField(deniedTablesField, table), numberField(removeField, 1)...))
}

// controlPrimary does what vtctldclient's SetShardTabletControl and RefreshState do.
func (v *Vitess) controlPrimary(ctx context.Context, shard string, control []byte) error {
	request := slices.Concat(
		textField(keyspaceField, Keyspace), textField(shardField, shard),
		numberField(tabletTypeField, primaryTablets), control,
	)
	if err := v.call(ctx, "SetShardTabletControl", request); err != nil {
		return err
	}
	// vtcombo numbers its tablets from 1, in the order of the shards.
	uid := slices.Index(v.Shards, shard) + 1
	alias := append(textField(cellField, "test"), numberField(uidField, uint64(uid))...)
	return v.call(ctx, "RefreshState", textField(aliasField, string(alias)))
}

func (v *Vitess) call(ctx context.Context, method string, fields []byte) error {
	conn, err := grpc.NewClient(v.controlAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	request := &emptypb.Empty{}
	request.ProtoReflect().SetUnknown(fields)
	if err = conn.Invoke(ctx, "/vtctlservice.Vtctld/"+method, request, &emptypb.Empty{}); err != nil {
		err = fmt.Errorf("%s: %w", method, err)
	}
	return errors.Join(err, conn.Close())
}

func textField(number protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func numberField(number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), value)
}
