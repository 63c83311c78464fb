package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/courierd/courierd/internal/token"
)

type tokenCommand struct {
	keyFlags
	Role    string        `required:"" enum:"admin,dispatcher,merchant,customer,courier,payments" placeholder:"ROLE" help:"One of ${enum}."`
	Subject string        `placeholder:"ID" help:"Who holds the token. Required for a merchant, customer or courier."`
	City    string        `placeholder:"ID" help:"The only city in which it is valid. Required for a dispatcher or courier."`
	TTL     time.Duration `name:"ttl" default:"24h" help:"How long it is valid."`
}

func (c *tokenCommand) Run() error {
	if c.TTL <= 0 {
		return errors.New("--ttl must be more than zero")
	}
	key, created, err := token.LoadKey(c.keyPath())
	if err != nil {
		return err
	}
	if created {
		fmt.Fprintf(os.Stderr, "Made a new signing key in %s. Only a server that uses it will take this token.\n", c.keyPath())
	}
	signed, err := key.Sign(token.Identity{Role: token.Role(c.Role), Subject: c.Subject, City: c.City, ExpireTime: token.ExpiryAfter(c.TTL)})
	if err != nil {
		// The refusal starts with the field's name, which is the flag's.
		return fmt.Errorf("--%w", err)
	}
	_, err = fmt.Println(signed)
	return err
}
