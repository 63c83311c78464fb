//go:build unix

package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gomodule/redigo/redis"

	"github.com/courierd/courierd/geo"
)

// peer is a server that speaks Redis's protocol, and one key in it.
type peer struct {
	name, address, key string
	set                func(p *peer, i int, at geo.Point) (string, []any)
	remove             string
	searches           func(p *peer) []search
	pool               *redis.Pool
}

func checkPeer(ctx context.Context, flag, address string) error {
	if address == "" {
		return nil
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("%s must be a port on loopback, such as 127.0.0.1:6379, and is %q", flag, address)
	}
	conn, err := redis.DialContext(ctx, "tcp", address, redis.DialReadTimeout(patience/10))
	if err == nil {
		_, err = conn.Do("PING")
		err = errors.Join(err, conn.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func (b *bench) peersPositions(ctx context.Context) error {
	peers := []*peer{
		{name: "redis", address: b.Redis, remove: "DEL", searches: (*peer).redisSearches, set: (*peer).redisSet},
		{name: "tile38", address: b.Tile38, remove: "DROP", searches: (*peer).tile38Searches, set: (*peer).tile38Set},
	}
	for _, p := range peers {
		if p.address == "" {
			continue
		}
		if err := b.measurePeer(ctx, p); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (p *peer) redisSet(i int, at geo.Point) (string, []any) {
	return "GEOADD", []any{p.key, at.Lng, at.Lat, courierID(i)}
}

func (p *peer) tile38Set(i int, at geo.Point) (string, []any) {
	return "SET", []any{p.key, courierID(i), "POINT", at.Lat, at.Lng}
}

func (b *bench) measurePeer(ctx context.Context, p *peer) (err error) {
	p.key = "courierd-bench-" + rand.Text()
	p.pool = &redis.Pool{MaxIdle: 16, MaxActive: 16, Wait: true, DialContext: p.dial}
	defer func() {
		_, removeErr := p.do(context.WithoutCancel(ctx), p.remove, p.key)
		err = errors.Join(err, removeErr, p.pool.Close())
	}()
	c := newCrowd("", b.Couriers)
	if err := p.fill(ctx, c); err != nil {
		return err
	}
	conns := make([]redis.Conn, b.Connections)
	var reading sync.WaitGroup
	var trouble atomic.Pointer[error]
	defer reading.Wait()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	if err := each(ctx, len(conns), 64, func(i int) (err error) {
		if conns[i], err = p.dial(ctx); err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = conns[i].Close() }) // Its reader gets the error.
		reading.Go(func() {
			for err := error(nil); err == nil; {
				if _, err = conns[i].Receive(); err != nil {
					trouble.CompareAndSwap(nil, &err)
				}
			}
		})
		return nil
	}); err != nil {
		return err
	}
	report := func(i int, at geo.Point, _ float64) error {
		if failed := trouble.Load(); failed != nil {
			return *failed
		}
		command, args := p.set(p, i, at)
		return errors.Join(conns[i].Send(command, args...), conns[i].Flush())
	}
	return b.measure(ctx, c, subject{
		suffix:     "_" + p.name,
		cpuSeconds: p.cpuSeconds,
		searches:   p.searches(p),
		report:     report,
	})
}

func (p *peer) dial(ctx context.Context) (redis.Conn, error) {
	return redis.DialContext(ctx, "tcp", p.address)
}

func (p *peer) do(ctx context.Context, command string, args ...any) (any, error) {
	conn, err := p.pool.GetContext(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := redis.DoWithTimeout(conn, patience, command, args...)
	return reply, errors.Join(err, conn.Close())
}

func (p *peer) fill(ctx context.Context, c *crowd) error {
	conn, err := p.dial(ctx)
	if err != nil {
		return err
	}
	for i := 0; i < len(c.points) && err == nil; i++ {
		command, args := p.set(p, i, c.points[i])
		if err = conn.Send(command, args...); err == nil && (i%1000 == 0 || i == len(c.points)-1) {
			_, err = conn.Do("PING")
		}
	}
	return errors.Join(err, conn.Close())
}

var cpuLine = regexp.MustCompile(`used_cpu_(?:sys|user):([0-9.]+)`)

func (p *peer) cpuSeconds(ctx context.Context) (sum float64, err error) {
	info, err := redis.String(p.do(ctx, "INFO", "cpu"))
	lines := cpuLine.FindAllStringSubmatch(info, -1)
	for _, line := range lines {
		seconds, parseErr := strconv.ParseFloat(line[1], 64)
		sum, err = sum+seconds, errors.Join(err, parseErr)
	}
	if err == nil && len(lines) != 2 {
		err = errors.New("INFO does not give its CPU time")
	}
	return sum, err
}

func (p *peer) redisSearches() []search {
	within := func(ctx context.Context, from geo.Point, meters int) ([]int, error) {
		return indexesOf(p.do(ctx, "GEOSEARCH", p.key, "FROMLONLAT", from.Lng, from.Lat,
			"BYRADIUS", meters, "m", "ASC", "COUNT", nearbyCount, "WITHCOORD", "WITHDIST"))
	}
	return []search{
		{"nearby", 150, func(ctx context.Context, from geo.Point) ([]int, error) {
			return within(ctx, from, nearbyMeters)
		}, everybody},
		{"nearby_widening", 2000, func(ctx context.Context, from geo.Point) ([]int, error) {
			for meters := 250; ; meters = min(2*meters, nearbyMeters) {
				found, err := within(ctx, from, meters)
				if err != nil || len(found) == nearbyCount || meters == nearbyMeters {
					return found, err
				}
			}
		}, everybody},
	}
}

func (p *peer) tile38Searches() []search {
	return []search{{"nearby", 2000, func(ctx context.Context, from geo.Point) ([]int, error) {
		reply, err := redis.Values(p.do(ctx, "NEARBY", p.key, "LIMIT", nearbyCount,
			"DISTANCE", "POINTS", "POINT", from.Lat, from.Lng, nearbyMeters))
		if err != nil || len(reply) < 2 {
			return nil, err
		}
		return indexesOf(reply[1], nil)
	}, everybody}}
}

// indexesOf reads a list whose items each begin with a courier's ID.
func indexesOf(reply any, err error) (found []int, _ error) {
	items, err := redis.Values(reply, err)
	for _, item := range items {
		var id string
		fields, fieldsErr := redis.Values(item, nil)
		_, scanErr := redis.Scan(fields, &id)
		i, indexErr := courierIndex(id)
		found, err = append(found, i), errors.Join(err, fieldsErr, scanErr, indexErr)
	}
	return found, err
}
