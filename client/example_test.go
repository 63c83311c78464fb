package client_test

import (
	"context"
	"log"
	"os"

	"github.com/courierd/courierd/client"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// A courier goes online and takes the first offer that nobody else has taken.
func ExampleLink() {
	ctx := context.Background()
	c, err := client.New("127.0.0.1:7420", client.Config{Token: os.Getenv("COURIER_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	link := c.OpenLink(ctx, client.LinkConfig{})
	link.Report(&pb.Fix{Point: client.Point(39.9, 116.4)})
	if err := link.GoOnline(ctx); err != nil {
		log.Fatal(err)
	}
	for len(link.State().GetJobs()) == 0 {
		select {
		case <-link.Changed():
		case <-link.Done():
			log.Fatal(link.Err())
		}
		if offers := link.State().GetOffers(); len(offers) > 0 {
			if err := link.Accept(ctx, offers[0].GetId()); err != nil {
				log.Print("missed it: ", client.Reason(err))
			}
		}
	}
	log.Print("go to ", link.State().GetJobs()[0].GetPickup().GetAddress())
}
