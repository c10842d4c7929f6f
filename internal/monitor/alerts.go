package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// alert is the state of a job, or of the file if job is empty. It is sent only if it is news.
type alert struct {
	webhook string
	job     string
	failing bool
	text    string
}

// alerts sends from a goroutine of its own, in order, so that a dead webhook holds up no run.
type alerts struct {
	log    *slog.Logger
	queue  chan alert
	cancel context.CancelFunc
	done   chan struct{}
}

func newAlerts(log *slog.Logger) *alerts {
	ctx, cancel := context.WithCancel(context.Background())
	a := &alerts{log: log, queue: make(chan alert, 1024), cancel: cancel, done: make(chan struct{})}
	go a.deliver(ctx)
	return a
}

// post drops an alert if the queue is full. The job's next run posts its state again.
func (a *alerts) post(news alert) {
	if news.webhook == "" {
		return
	}
	select {
	case a.queue <- news:
	default:
	}
}

func (a *alerts) close(ctx context.Context) {
	defer a.cancel()
	select {
	case a.queue <- alert{}: // which no post can be, and marks the end
	case <-ctx.Done():
	}
	select {
	case <-a.done:
	case <-ctx.Done():
		a.log.Warn("gave up sending alerts")
	}
}

func (a *alerts) deliver(ctx context.Context) {
	defer close(a.done)
	announced := map[string]bool{} // as failing
	for news := range a.queue {
		switch {
		case news == (alert{}):
			return
		case announced[news.job] == news.failing:
			continue
		}
		if err := send(ctx, news); err != nil {
			a.log.Warn("an alert could not be sent", "job", news.job, "error", err.Error())
			continue
		}
		announced[news.job] = news.failing
	}
}

// In chat, <!channel> and <users/all> would call everyone.
var inert = strings.NewReplacer("<", "‹", ">", "›")

func send(ctx context.Context, news alert) error {
	const longest = 3000 // Google Chat refuses long messages
	body, err := json.Marshal(
		map[string]string{"text": inert.Replace(strings.ToValidUTF8(news.text[:min(len(news.text), longest)], ""))})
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
	response, err := http.DefaultClient.Do(request)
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
