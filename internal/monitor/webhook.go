package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// In chat, <!channel> and <users/all> would call everyone.
var inert = strings.NewReplacer("<", "‹", ">", "›")

// client follows no redirect, which would turn the post into a GET that delivers nothing.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func send(ctx context.Context, news alert) error {
	const longest = 3000 // Google Chat refuses long messages
	text := strings.ToValidUTF8(news.text[:min(len(news.text), longest)], "") + "\n" + news.link
	body, err := json.Marshal(map[string]string{"text": inert.Replace(strings.TrimSpace(text))})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, postJSON(ctx, news.webhook, body) },
		backoff.WithMaxTries(3))
	if errors.As(err, new(*url.Error)) {
		return errors.New("the webhook cannot be reached") // the cause would repeat its address, which is a secret
	}
	return err
}

func postJSON(ctx context.Context, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch err := fmt.Errorf("the webhook answered %d", response.StatusCode); {
	case response.StatusCode < 300:
		return nil
	case response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests:
		return backoff.Permanent(err)
	default:
		return err
	}
}
