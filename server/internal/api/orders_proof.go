package api

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func newProof(required *pb.ProofRequirements) order.Proof {
	proof := order.Proof{NeedsPIN: required.GetPin(), NeedsPhoto: required.GetPhoto(), NeedsSignature: required.GetSignature()}
	if proof.NeedsPIN {
		var random [8]byte
		rand.Read(random[:])
		proof.PIN = fmt.Sprintf("%04d", binary.BigEndian.Uint64(random[:])%10_000)
	}
	return proof
}

func requirementsProto(p order.Proof) *pb.ProofRequirements {
	if !p.NeedsPIN && !p.NeedsPhoto && !p.NeedsSignature {
		return nil
	}
	return &pb.ProofRequirements{Pin: p.NeedsPIN, Photo: p.NeedsPhoto, Signature: p.NeedsSignature}
}

func proofProto(p order.Proof) *pb.Proof {
	required := requirementsProto(p)
	if required == nil && len(p.Files) == 0 {
		return nil
	}
	shown := &pb.Proof{Required: required, Pin: p.PIN, PinConfirmed: p.PINConfirmed, Files: lists.Map(p.Files, fileProto), Complete: p.Complete()}
	if p.NeedsPIN {
		shown.PinAttemptsLeft = int32(order.PINAttempts - p.WrongPINs)
	}
	return shown
}
