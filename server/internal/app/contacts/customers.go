package contacts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/account"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/phone"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/spelling"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/messenger"
	"github.com/courierd/courierd/store"
)

// OrderingCity is one that takes orders from private customers.
type OrderingCity struct {
	city.City
	CodeByPhone, CodeByEmail bool
}

// OrderingCities lists them, or with an ID only that one. Anybody may ask.
func (s Service) OrderingCities(ctx context.Context, onlyID string) (open []OrderingCity, err error) {
	ids := []string{onlyID}
	if onlyID == "" {
		if ids, err = s.Store.Global().CityIDs(ctx, "", 0); err != nil {
			return nil, err
		}
	}
	for _, id := range ids {
		c, err := s.Store.Shard(id).City(ctx)
		// That city takes no orders now, and must not hide the others.
		if onlyID == "" && store.ShardDown(err) {
			continue
		}
		if err != nil && refusal.ReasonOf(err) != refusal.NotFound {
			return nil, err
		}
		if c.Contact.CustomersOrder {
			byPhone, byEmail := s.codeChannels(c.Contact)
			open = append(open, OrderingCity{City: c, CodeByPhone: byPhone != "", CodeByEmail: byEmail != ""})
		}
	}
	return open, nil
}

// codeChannels returns how a code would reach a number and an address, each "" if it cannot.
func (s Service) codeChannels(settings contact.Settings) (byPhone, byEmail contact.Channel) {
	firstOf := func(channels ...contact.Channel) contact.Channel {
		for _, channel := range channels {
			if s.ShowsCodes || slices.Contains(s.Channels(), channel) {
				return channel
			}
		}
		return ""
	}
	if settings.PhoneRegion != "" {
		byPhone = firstOf(contact.SMS, contact.WhatsApp)
	}
	return byPhone, firstOf(contact.Email)
}

// Login is what a customer signs in with: one of the two.
type Login struct{ Phone, Email string }

// letterTo returns where a customer's code goes, or refuses them.
func (s Service) letterTo(ctx context.Context, cityID string, login Login) (city.City, messenger.Letter, error) {
	var letter messenger.Letter
	in, err := s.Store.Shard(cityID).City(ctx)
	if err != nil {
		return in, letter, err
	}
	byPhone, byEmail := s.codeChannels(in.Contact)
	switch {
	case !in.Contact.CustomersOrder:
		err = contact.ErrNoCustomers
	case (login.Phone == "") == (login.Email == ""):
		err = refusal.Invalid("phone", "is required, or else email, and not both")
	case login.Email != "" && byEmail == "":
		err = refusal.Invalid("email", "this city sends no codes by mail")
	case login.Email != "":
		letter = messenger.Letter{Channel: byEmail, To: account.Address(login.Email)}
	case byPhone == "":
		err = refusal.Invalid("phone", "this city sends no codes to phones")
	default:
		letter.Channel = byPhone
		letter.To, err = phone.International(login.Phone, in.Contact.PhoneRegion)
		// Fraudsters have codes sent to costly numbers abroad, and share the charges.
		if err != nil || !phone.IsIn(letter.To, in.Contact.PhoneRegion) {
			err = refusal.Invalid("phone", "%.40q is not a whole number in %s", login.Phone, in.Contact.PhoneRegion)
		}
	}
	return in, letter, err
}

// digest keeps numbers and addresses out of the table. It takes no key, so that a customer outlasts a change of one.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// codeHash is keyed, since there are only a million codes to try against a stolen table.
func (s Service) codeHash(cityID, to, code string) string {
	return hex.EncodeToString(s.Key.Derive(fmt.Sprintf("customer code %q %q %q", cityID, to, code)))
}

// SendCode sends a sign-in code, within the limits for the recipient, the caller's address and the city. It
// returns the code only in the demo.
func (s Service) SendCode(
	ctx context.Context, cityID string, login Login, language, caller string,
) (shown string, err error) {
	in, letter, err := s.letterTo(ctx, cityID, login)
	if err != nil {
		return "", err
	}
	var random [8]byte
	rand.Read(random[:])
	code := fmt.Sprintf("%06d", binary.BigEndian.Uint64(random[:])%1_000_000)
	counted := in.Contact.CodeAllowances(digest(letter.To), digest(caller), s.Store.Now().In(in.TimeZone))
	err = s.Store.Shard(cityID).IssueCode(ctx, digest(letter.To), s.codeHash(cityID, letter.To, code), counted)
	if err != nil {
		return "", err
	}
	if s.ShowsCodes {
		return code, nil
	}
	letter.ID = strings.ToLower(rand.Text())
	letter.Text = in.Contact.Write(contact.SignInCode, language, map[string]string{"code": code})
	if err := s.Messenger.Send(ctx, letter); err != nil {
		s.Messenger.Log.WarnContext(ctx, "a customer's code was not sent", "city", cityID, "error", err)
		return "", refusal.New(refusal.CodeNotSent, "the code could not be sent; check where it goes, and try again")
	}
	return "", nil
}

// SignIn takes a code once, and returns the customer with their token.
func (s Service) SignIn(
	ctx context.Context, cityID string, login Login, typed string,
) (who access.Principal, signed string, err error) {
	_, letter, err := s.letterTo(ctx, cityID, login)
	if err != nil {
		return who, "", err
	}
	code := strings.NewReplacer(" ", "", "-", "").Replace(spelling.Plain(typed))
	id, redeemErr := s.Store.Shard(cityID).RedeemCode(ctx, digest(letter.To), s.codeHash(cityID, letter.To, code))
	if redeemErr != nil {
		return who, "", redeemErr
	}
	expiry := token.ExpiryAfter(contact.SignInLasts)
	who = access.Principal{Role: access.Customer, Subject: id, City: cityID, ExpireTime: expiry}
	signed, err = s.Key.Sign(who)
	return who, signed, err
}
