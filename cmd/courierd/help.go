package main

import (
	"cmp"
	"strings"

	"github.com/alecthomas/kong"
)

// addHelp gives each command, flag and argument its text from helpTexts.
func addHelp(parser *kong.Kong) error {
	for _, command := range parser.Model.Children {
		command.Help = helpTexts[command.Name]
		describe := func(value *kong.Value, name string) {
			text := cmp.Or(helpTexts[command.Name+" "+name], helpTexts[name])
			value.Help = strings.ReplaceAll(text, "${default}", value.Default)
		}
		for _, flag := range command.Flags {
			describe(flag.Value, "--"+flag.Name)
		}
		for _, argument := range command.Positional {
			describe(argument, "<"+argument.Name+">")
		}
	}
	return nil
}

// helpTexts holds sentences that are too long for struct tags. A key that begins with a command is for it alone.
var helpTexts = map[string]string{
	"demo":   "Run a generated city with simulated couriers, to try the API.",
	"serve":  "Run the server.",
	"token":  "Print a token for a role.",
	"replay": "Play a recorded day against a running server.",
	"sim":    "Play a day on a virtual clock, to compare planners, settings and fleets.",
	"export": "Write one of a city's days, and its settings, for sim and replay.",
	"audit":  "Check the stored data and files against the guarantees. Exits with 1 on any violation.",
	"migrate": "Bring the database's tables up to date. On Vitess, which needs this before serve, " +
		"also apply the VSchema.",
	"copy": "Copy a stopped server's SQLite database into an empty MySQL or Vitess. If it is cut short, run it again.",

	"--to-mysql": "The database to fill: user:password@tcp(host:3306)/courierd.",

	"--data": "Folder of the signing key and the SQLite database. Default: ${default}.",

	"--key-file": "The signing key, made if it is missing. Default: token.key in the data folder.",

	"--mysql":    "Use MySQL or Vitess in place of SQLite: user:password@tcp(host:3306)/courierd.",
	"--mysql-ca": "Reach MySQL over TLS, trusting the PEM certificates in this file.",

	"--grpc-addr": "Where to serve gRPC. Default: ${default}.",
	"--http-addr": "Where to serve REST. Default: ${default}.",

	"--json": "Print the result as one JSON object.",

	"--mysql-replica": "Read reports from this replica of --mysql.",
	"--tls-cert":      "A PEM certificate chain, to serve both ports over TLS.",
	"--tls-key":       "The certificate's private key.",
	"--retention-days": "Remove couriers' commands, searches, records of repeats and dead letters after this many " +
		"days; 0 keeps them. Default: 30, but 0 for a database that an older version began.",
	"--map-style": "A MapLibre style for the web pages' maps. Default: none, and the pages " +
		"contact no other host.",
	"--cors-origin": "Let pages from this origin, such as https://shop.example, call the REST API. " +
		"Repeat it for more.",
	"--log-level":  "debug, info, warn or error. Default: ${default}.",
	"--log-format": "text or json. Default: ${default}.",

	"--staff-rate": "Calls a second for each admin, dispatcher or payments token's subject. " +
		"Default: ${default}.",
	"--merchant-rate": "Calls a second for each merchant. Default: ${default}.",
	"--phone-rate": "Calls a second for each courier or customer, and messages a second on a " +
		"courier's stream. Default: ${default}.",
	"--orders-at-once": "New orders worked on together; more wait, and are then shed. Other calls " +
		"have room in proportion. Default: ${default}.",
	"--connect-rate": "New gRPC connections taken on each second; more wait, so that a " +
		"returning fleet does not stall orders. Default: ${default}.",
	"--auth-timeout": "Close a connection on which no valid token has come in this time. Default: ${default}.",

	"--alert-url":    "Tell this chat robot of backlogs, and of orders that need a person.",
	"--alert-kind":   "dingtalk, wecom, slack, feishu or lark. Default: as the URL's host says.",
	"--alert-secret": "A DingTalk or Feishu robot's signing secret.",
	"--alert-quota": "The robot's messages a month, from all nodes; 0 is no limit. Default: 5000 for " +
		"DingTalk, and otherwise 0.",
	"--otlp": "Send traces to this OpenTelemetry collector over gRPC: http://host:4317, or https://.",
	"--trace-share": "How many calls to trace, from 0 to 1, where the caller has not decided. " +
		"Default: ${default}.",
	"--metrics-cities": "How many cities get series of their own in /metrics. The rest share some. " +
		"Default: ${default}.",
	"--pprof-addr": "Serve Go's profiles here, with no token. Default: nowhere.",

	"--allow-private-webhooks": "Let webhooks and push messages reach private and loopback addresses. " +
		"Merchants and couriers can then have the server call them.",
	"--amqp": "Publish events to this RabbitMQ: amqp://user:password@host:5672/vhost, or amqps://.",
	"--osrm": "Measure trips by road with this OSRM server. {profile} in it becomes " +
		"car, bike or foot.",
	"--s3": "Keep files in this bucket, not the data folder: " +
		"https://host/bucket/prefix?region=NAME&style=virtual. It reads AWS_ACCESS_KEY_ID and " +
		"AWS_SECRET_ACCESS_KEY.",
	"--jwks-url":         "Also take tokens signed with the keys that an identity provider publishes here.",
	"--jwt-issuer":       "The iss of those tokens.",
	"--jwt-audience":     "An aud that they must have.",
	"--jwt-claim-prefix": "What begins the names of their role and city claims.",

	"--nominatim": "Find addresses with this Nominatim server. A query in the URL is added to each search.",
	"--photon":    "Or with this Photon server.",
	"--amap":      "Or with Amap: https://restapi.amap.com?key=KEY.",
	"--geocoder-rate": "Searches a second that this node may make there. Default: ${default}, which is all that " +
		"the public servers allow.",

	"--twilio-account":       "Send messages through the Twilio account with this SID.",
	"--twilio-token":         "Its auth token.",
	"--twilio-from":          "Send SMS from this number, or this messaging service's SID.",
	"--twilio-whatsapp-from": "Send WhatsApp messages from this number.",
	"--twilio-url":           "Where Twilio's API is. Default: https://api.twilio.com.",
	"--aliyun-key-id":        "Send SMS through Aliyun, with this AccessKey.",
	"--aliyun-secret":        "Its secret.",
	"--aliyun-sign-name":     "The approved signature that begins each message.",
	"--aliyun-url":           "Where Aliyun's API is. Default: https://dysmsapi.aliyuncs.com.",

	"--public-url": "Where browsers reach this server, for links in messages and for the identity provider. " +
		"Default: --http-addr.",
	"--no-setup-link":      "Print no link to make the first admin.",
	"--smtp":               "Send mail through smtp://user:password@host:587, or smtps://.",
	"--mail-from":          "The sender of that mail. Default: courierd at the host of --public-url.",
	"--oidc-issuer":        "Let people sign in with this OpenID Connect provider.",
	"--oidc-client-id":     "The ID that it gave this server.",
	"--oidc-client-secret": "The secret that goes with it.",
	"--oidc-name":          "What the sign-in button calls it. Default: its host.",
	"--oidc-trust-email":   "Take addresses that it does not mark as verified.",

	"--etcd": "Join the nodes that share this etcd and --mysql: http://host:2379, with " +
		"commas between several.",
	"--etcd-prefix":    "Begins this cluster's keys. Default: /courierd/ and the database's name.",
	"--etcd-user":      "Sign in to etcd.",
	"--etcd-ca":        "PEM certificates to trust for an https etcd, in place of the system's.",
	"--etcd-cert":      "A PEM certificate to show to etcd.",
	"--etcd-key":       "That certificate's private key.",
	"--node-name":      "Begins this node's ID. Default: the host's name.",
	"--peer-addr":      "Where to listen for other nodes. Default: a free port on the host of --grpc-addr.",
	"--advertise-addr": "Where other nodes reach this one, if not at --peer-addr.",
	"--client-addr": "Where apps reach this node's gRPC port with no balancer. Other nodes tell them. " +
		"Default: they are not told.",
	"--hold-all-cities": "Have every node hold every city, so that one city's streams spread over them all.",

	"<day>":          "A folder with orders.csv and couriers.csv, a Grubhub instance, or a street instance.",
	"--ready-error":  "Make the true ready times differ from those announced, with this standard deviation.",
	"--kitchen-bias": "Make each kitchen early or late by a time of its own, with this standard deviation.",
	"--seed":         "Draw other errors of kitchens and rides, and on a street instance another day.",
	"--from":         "Play the orders placed from this time. Default: the first order's.",
	"--to":           "Play the orders placed before this time.",
	"--decline":      "The chance, from 0 to 1, that a courier declines or ignores an offer.",

	"audit --city":       "Check only this city.",
	"audit --month":      "Check only the orders placed in this month, on their city's clock.",
	"audit --start-date": "Check only the orders placed from this date, such as 2026-12-31. Default: --end-date.",
	"audit --end-date":   "The last such date, at most 366 days in all. Default: --start-date.",
	"audit --s3":         "The server's bucket, to check the files there.",

	"demo --data":  "Keep the key and the database in this folder. Default: a temporary one.",
	"demo --for":   "Stop after this long, such as 30s. Default: at Ctrl-C, or after 12h.",
	"demo --speed": "Times real speed, from 1 to 100. Default: 10, or 60 if --for is at most 2m.",

	"token --role":    "One of admin,dispatcher,merchant,customer,courier,payments,finance,viewer.",
	"token --subject": "Who holds the token. Required for a merchant, customer or courier.",
	"token --city":    "The only city in which it is valid. Required for a dispatcher or courier.",
	"token --ttl":     "How long it is valid.",

	"replay --server": "The server's gRPC address. Default: ${default}.",
	"replay --token":  "An admin's token. Default: one signed with the key in the data folder.",
	"replay --tls":    "Connect over TLS.",
	"replay --tls-ca": "Connect over TLS, trusting this PEM certificate.",
	"replay --speed":  "How many times faster than real time.",
	"replay --flaky": "The share of couriers, from 0 to 1, who drop their link, repeat commands " +
		"and send them late.",
	"replay --planner":  "nearest, score or lookahead. Default: that of the settings.",
	"replay --mode":     "The mode of the ladder's first rung: offer, grab or assign.",
	"replay --fleet":    "The share of the shifts to keep, the same ones on every run.",
	"replay --settings": "The city's settings as JSON, as the API takes them, in the day's own time.",

	"sim --planner": "nearest, score or lookahead. Name several to compare them. Default: that " +
		"of the settings.",
	"sim --settings": "The city's settings as JSON, as the API takes them. Repeat it to compare several.",
	"sim --fleet": "The share of the shifts to keep, or above 1 to multiply. Give several, " +
		"as 0.5,0.75,1, to compare.",
	"sim --paced":      "Have phones send only the positions that the server asks for, and count them.",
	"sim --reposition": "Tell idle couriers where to wait, and have them go.",
	"sim --ride-error": "Make each ride's time differ by chance, with this standard deviation, such as 0.15.",
	"sim --knows": "On a street instance, how dispatch times rides: straight, learned or matrix. Name several " +
		"to compare them. Default: learned.",
	"sim --days-before": "On a street instance, first play so many other days, and keep what they teach.",
	"sim --step": "The time between rounds of dispatch. Default: 30s, and always 1m for a " +
		"Grubhub instance.",
	"sim --solution": "Write the solution files of a Grubhub instance here.",
	"sim --html":     "Write the results as one page with charts.",

	"routes":            "Plan a batch of orders onto couriers' runs.",
	"routes <file>":     "A spreadsheet of stops, or an instance of Sartori and Buriol's.",
	"routes --for":      "How long to look for a better plan. Default: ${default}.",
	"routes --steps":    "Look for about this many steps instead, so that a seed always gives the same plan.",
	"routes --seed":     "Where the random choices start. Default: ${default}.",
	"routes --even":     "Share the work evenly among --couriers. Default: use the fewest, and then ride least.",
	"routes --solution": "Write the plan here: as CSV for a spreadsheet, and as routes for an instance.",
	"routes --depot":    "Where runs start and end, and parcels are collected. Default: the first row's pickup.",
	"routes --couriers": "The most couriers to use. Default: as many as are needed.",
	"routes --vehicle":  "walking, bicycle, motorcycle or car. Default: ${default}.",
	"routes --from":     "When the couriers start. Default: ${default}.",
	"routes --to":       "When they must be back. Default: ${default}.",
	"routes --at-door":  "How long each stop takes. Default: ${default}.",

	"backup":            "Write the embedded database, the signing key and the uploaded files to one ZIP file.",
	"backup <file>":     "Where to write it. It must be new. The server may be running.",
	"backup --key-file": "The signing key. Default: token.key in the data folder.",
	"restore":           "Unpack a backup into a new data folder.",
	"restore <file>":    "The backup.",
	"restore --data":    "Where to unpack it. It must be empty or new. Default: ${default}.",

	"export <folder>": "Where to write orders.csv, couriers.csv and settings.json. It must be empty or new.",
	"export --city":   "The city.",
	"export --date": "The day on the city's clock: yesterday, today or such as 2026-12-31. " +
		"Default: ${default}.",
}
