package pricing

import (
	"fmt"
	"strings"
)

// The minor units of ISO 4217. Stored amounts count in them, so an entry can be
// added but never changed. A library's table would shift with its updates, and
// CLDR's differs from ISO's for COP and IDR, among others.
var decimalsByCurrency = func() map[string]int {
	table := make(map[string]int)
	for decimals, codes := range map[int]string{
		0: `BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF`,
		2: `AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD
			CAD CDF CHF CNY COP CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD
			GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD
			MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP
			PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS
			TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG`,
		3: `BHD IQD JOD KWD LYD OMR TND`,
	} {
		for code := range strings.FieldsSeq(codes) {
			table[code] = decimals
		}
	}
	return table
}()

// Decimals returns how many decimals a currency has.
func Decimals(currency string) (int, error) {
	decimals, known := decimalsByCurrency[currency]
	if !known {
		return 0, fmt.Errorf(`%.40q is not an ISO 4217 currency code in capitals, such as "CNY"`, currency)
	}
	return decimals, nil
}
