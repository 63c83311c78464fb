package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

const (
	city = testserver.City
	// byScore is for tests that need one order offered to several, or several offers to one courier.
	byScore = pb.Planner_PLANNER_SCORE
)

func TestMain(m *testing.M) {
	code := m.Run()
	testdb.Stop()
	http.DefaultClient.CloseIdleConnections()
	if err := goleak.Find(); err != nil && code == 0 {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

type node struct {
	*testserver.Server
	t testing.TB
}

func start(t *testing.T, config server.Config) node {
	return node{testserver.New(t, config, client.Config{}), t}
}

func onEachDatabase(t *testing.T, test func(*testing.T, node)) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, dsn string) { test(t, start(t, server.Config{MySQL: dsn})) })
}

func onSQLite(t *testing.T) node {
	t.Parallel()
	return start(t, server.Config{})
}

func (n node) dial(options ...grpc.DialOption) *grpc.ClientConn {
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	conn, err := grpc.NewClient(n.Config.GRPCAddr, append(options, plain)...)
	n.Check(err)
	n.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// rawStream is a courier's stream with none of the client's help.
type rawStream struct {
	grpc.BidiStreamingClient[pb.ConnectRequest, pb.ConnectResponse]
	node node
}

func (n node) connect(signed string, options ...grpc.DialOption) rawStream {
	ctx := metadata.AppendToOutgoingContext(n.Context(), "authorization", "Bearer "+signed)
	stream, err := pb.NewCourierStreamServiceClient(n.dial(options...)).Connect(ctx)
	n.Check(err)
	return rawStream{stream, n}
}

func (s rawStream) fix(fix *pb.Fix) {
	s.node.Check(s.Send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}}))
}

func (s rawStream) command(command *pb.Command) {
	s.node.Check(s.Send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Command{Command: command}}))
}

// answer returns the next message that is not a state.
func (s rawStream) answer() *pb.ConnectResponse {
	s.node.t.Helper()
	for {
		message, err := s.Recv()
		s.node.Check(err)
		if message.GetState() == nil {
			return message
		}
	}
}

func (s rawStream) goOnline(at *pb.Point) {
	s.fix(&pb.Fix{Point: at})
	s.command(&pb.Command{Id: "online", Action: &pb.Command_GoOnline{GoOnline: &pb.GoOnline{}}})
	if answer := s.answer(); !answer.GetResult().GetOk() {
		s.node.t.Fatalf("going online: %v", answer)
	}
}

// end reads to the end of the stream, and returns why it ended.
func (s rawStream) end() error {
	for {
		if _, err := s.Recv(); err != nil {
			return err
		}
	}
}

type reply struct {
	code int
	body string
}

// at follows a dotted path through the JSON, and prints what is there.
func (r reply) at(path string) string {
	var value any
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		return err.Error()
	}
	for key := range strings.SplitSeq(path, ".") {
		switch container := value.(type) {
		case map[string]any:
			value = container[key]
		case []any:
			value = nil
			for i, item := range container {
				if fmt.Sprint(i) == key {
					value = item
				}
			}
			if key == "#" {
				value = len(container)
			}
		}
	}
	return fmt.Sprint(value)
}

// rest calls a route such as "GET /v1/cities" as an admin, with curl's content type.
func (n node) rest(route, body string, headers ...string) reply {
	got, err := n.try(n.request(route, body, headers...))
	n.Check(err)
	return got
}

func (n node) try(request *http.Request) (reply, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, string(text)}, err
}

func (n node) request(route, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	url := "http://" + n.Config.HTTPAddr + path
	request, err := http.NewRequestWithContext(n.Context(), method, url, strings.NewReader(body))
	n.Check(err)
	request.Header.Set("Authorization", "Bearer "+n.Token(access.Admin, "", ""))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

// expect checks a reply's status, and pairs of a path and its value.
func (n node) expect(got reply, code int, pairs ...string) reply {
	n.t.Helper()
	ok := got.code == code
	for i := 0; i < len(pairs); i += 2 {
		ok = ok && got.at(pairs[i]) == pairs[i+1]
	}
	if !ok {
		n.t.Errorf("got %d %.600s\nwant %d %q", got.code, got.body, code, pairs)
	}
	return got
}

func expectReason(t *testing.T, what string, err error, want string) {
	t.Helper()
	if client.Reason(err) != want || want == "" && err != nil {
		t.Errorf("%s: got %v, want the reason %q", what, err, want)
	}
}

// race starts n calls together, and counts what they return.
func race(n int, call func(i int) string) map[string]int {
	start, results := make(chan struct{}), make([]string, n)
	var racing sync.WaitGroup
	for i := range n {
		racing.Go(func() {
			<-start
			results[i] = call(i)
		})
	}
	close(start)
	racing.Wait()
	counts := make(map[string]int)
	for _, result := range results {
		counts[result]++
	}
	return counts
}

func outcome(err error) string {
	if err == nil {
		return "OK"
	}
	if reason := client.Reason(err); reason != "" {
		return reason
	}
	return err.Error()
}
