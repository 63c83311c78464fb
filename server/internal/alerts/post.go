package alerts

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	dingTalk = "dingtalk"
	weCom    = "wecom"
	slack    = "slack"
)

var kindsByHost = map[string]string{
	"oapi.dingtalk.com":   dingTalk,
	"qyapi.weixin.qq.com": weCom,
	"hooks.slack.com":     slack,
}

// Even in plain text these make mentions and links. Their full-width forms read the same and do nothing.
var defused = strings.NewReplacer("<", "＜", ">", "＞", "&", "＆", "@", "＠", "://", "：//")

// It holds any reference in ASCII, and five such lines fit a message.
const plainBytes = 100

// plain makes a user's text one short line that a chat will show as it is.
func plain(text string) string {
	line := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
	line = defused.Replace(line)
	if len(line) > plainBytes {
		return strings.ToValidUTF8(line[:plainBytes], "") + "…"
	}
	return line
}

// post also returns how long the service asks to be left alone.
func (r *Robot) post(ctx context.Context, text string) (wait time.Duration, err error) {
	payload := map[string]any{"msgtype": "text", "text": map[string]string{"content": text}}
	if r.kind == slack {
		payload = map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.signedAddress(time.Now()), bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	response, err := r.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, failed.Err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, 4096))
	if response.StatusCode != http.StatusOK {
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return time.Duration(seconds) * time.Second, fmt.Errorf("status %d: %.200q", response.StatusCode, answer)
	}
	if err != nil || r.kind == slack {
		return 0, err
	}
	// DingTalk and WeCom put a refusal in the body of a 200.
	var result struct{ Errcode *int }
	if json.Unmarshal(answer, &result) != nil || result.Errcode == nil || *result.Errcode != 0 {
		return 0, fmt.Errorf("it answered %.300q", answer)
	}
	return 0, nil
}

func (r *Robot) signedAddress(now time.Time) string {
	if r.secret == "" {
		return r.address.String()
	}
	timestamp := strconv.FormatInt(now.UnixMilli(), 10)
	mac := hmac.New(sha256.New, []byte(r.secret))
	mac.Write([]byte(timestamp + "\n" + r.secret))
	signed, query := *r.address, r.address.Query()
	query.Set("timestamp", timestamp)
	query.Set("sign", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	signed.RawQuery = query.Encode()
	return signed.String()
}
