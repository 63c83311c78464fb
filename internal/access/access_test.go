package access

import (
	"strings"
	"testing"
)

func TestWhoMayDoWhatToWhich(t *testing.T) {
	onAccount := Resource{City: "lima", MerchantID: "x", OrderID: "o"}
	paidByCustomer := Resource{City: "lima", MerchantID: "x", CustomerID: "li", CourierID: "c"}
	for _, c := range []struct {
		who      Principal
		action   Action
		resource Resource
		want     string
	}{
		{Principal{Role: Admin}, ReadCluster, Resource{}, ""},
		{Principal{Role: Admin, City: "lima"}, ReadCluster, Resource{}, `valid only in city "lima"`},
		{Principal{Role: Dispatcher, City: "cusco"}, ReadOrder, onAccount, `valid only in city "cusco"`},
		{Principal{Role: Dispatcher, City: "lima"}, CorrectMoney, onAccount, "not for the role dispatcher"},
		{Principal{Role: Merchant, Subject: "x"}, RateOrder, onAccount, ""},
		{Principal{Role: Merchant, Subject: "x"}, CancelOrder, paidByCustomer, ""},
		{Principal{Role: Merchant, Subject: "x"}, RateOrder, paidByCustomer, "this order has a customer"},
		{Principal{Role: Merchant, Subject: "y"}, ReadOrder, onAccount, `for merchant "y", and no other`},
		{Principal{Role: Customer, Subject: "li"}, RateOrder, paidByCustomer, ""},
		// IDs of different kinds may be equal.
		{Principal{Role: Customer, Subject: "x"}, ReadOrder, onAccount, "and no other"},
		{Principal{Role: Customer}, ReadOrder, onAccount, "and no other"},
		{Principal{Role: Courier, Subject: "c"}, ReadRoute, paidByCustomer, ""},
		{Principal{Role: Courier, Subject: "c"}, ReadOrder, paidByCustomer, "not for the role courier"},
		{Principal{Role: Tracker, Subject: "o"}, Track, onAccount, ""},
		{Principal{Role: "pirate"}, ReadCity, Resource{}, "not for the role pirate"},
		{Principal{}, ReadCity, Resource{}, "not for the role"},
	} {
		err := Require(c.who, c.action, c.resource)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v, action %d, %+v: got %v, want %q", c.who, c.action, c.resource, err, c.want)
		}
	}
}

func TestNarrowFillsInOnlyTheCallersOwnID(t *testing.T) {
	shop := Principal{Role: Merchant, Subject: "shop"}
	got, err := Narrow(shop, ReadOrder, Resource{CustomerID: "li"})
	if want := (Resource{MerchantID: "shop", CustomerID: "li"}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Narrow(shop, ReadOrder, Resource{MerchantID: "cafe"}); err == nil {
		t.Error("a merchant may ask for another's orders")
	}
	admin := Principal{Role: Admin, Subject: "root"}
	if got, err := Narrow(admin, ReadOrder, Resource{}); err != nil || got != (Resource{}) {
		t.Errorf("an admin got %+v, %v", got, err)
	}
}
