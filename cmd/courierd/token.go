package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/token"
)

type tokenCommand struct {
	keyFlags
	Role    string        `required:"" enum:"${roles}" placeholder:"ROLE"`
	Subject string        `placeholder:"ID"`
	City    string        `placeholder:"ID"`
	TTL     time.Duration `name:"ttl" default:"24h"`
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
		const warning = "Made a new signing key in %s. Only a server that uses it will take this token.\n"
		fmt.Fprintf(os.Stderr, warning, c.keyPath())
	}
	signed, err := key.Sign(access.Principal{
		Role:       access.Role(c.Role),
		Subject:    c.Subject,
		City:       c.City,
		ExpireTime: token.ExpiryAfter(c.TTL),
	})
	if err != nil {
		// The refusal starts with the field's name, which is the flag's.
		return fmt.Errorf("--%w", err)
	}
	_, err = fmt.Println(signed)
	return err
}
