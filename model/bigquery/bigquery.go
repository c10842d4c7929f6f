// Package bigquery has the Engine for BigQuery, on its REST API.
package bigquery

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/api/bigquery/v2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"sheetsync/model"
	"sheetsync/model/value"
)

// defaultBytesBilled stops a careless query on a schedule from running up a bill.
const defaultBytesBilled = 100 << 30

// Engine is BigQuery.
var Engine = model.Engine{
	Class: class,
	Syntax: model.Syntax{
		Tokens: model.Tokens(model.StandardComments+`|#[^\n]*`,
			`'''.*?'''|""".*?"""`, model.EscapedSingle, model.EscapedDouble, model.Backticks),
		Quote: "`",
	},
	Open: open,
}

type source struct {
	jobs                       *bigquery.JobsService
	project, dataset, location string
	bytesBilled                int64
}

func open(u *url.URL, settings model.Settings) (model.Source, error) {
	options := u.Query()
	s := &source{project: u.Host, dataset: strings.Trim(u.Path, "/"), location: options.Get("location")}
	var err error
	s.bytesBilled, err = strconv.ParseInt(cmp.Or(options.Get("max_bytes_billed"), strconv.Itoa(defaultBytesBilled)), 10,
		64)
	endpoint := strings.TrimSuffix(cmp.Or(options.Get("endpoint"), "https://bigquery.googleapis.com"),
		"/") + "/bigquery/v2/"
	for _, known := range []string{"location", "max_bytes_billed", "endpoint"} {
		options.Del(known)
	}
	if err != nil || s.bytesBilled <= 0 || s.project == "" || len(options) > 0 {
		return nil, errors.New("the URL must read bigquery://PROJECT/DATASET, " +
			"and may add ?location=EU&max_bytes_billed=BYTES&endpoint=URL")
	}
	client, err := settings.Google()
	if err != nil {
		return nil, err
	}
	service, err := bigquery.NewService(context.Background(), option.WithHTTPClient(client),
		option.WithEndpoint(endpoint))
	if err != nil {
		return nil, err
	}
	s.jobs = service.Jobs
	return s, nil
}

func (*source) Close() error { return nil }

func (s *source) Query(ctx context.Context, st model.Statement, into model.Consumer) error {
	// Naming the job makes it safe to submit twice, and possible to cancel before any answer.
	job := &bigquery.JobReference{ProjectId: s.project, JobId: "sheetsync_" + rand.Text(), Location: s.location}
	location, err := s.submit(ctx, job, st)
	defer model.OnCancel(ctx, func(ctx context.Context) {
		_, _ = s.jobs.Cancel(s.project, job.JobId).Location(location).Context(ctx).Do() // it may have ended already
	})()
	if err != nil {
		return model.QueryError(err)
	}
	return s.fetch(ctx, job.JobId, location, into)
}

// fetch waits for a job, and reads its result page by page.
func (s *source) fetch(ctx context.Context, job, location string, into model.Consumer) error {
	var fields []*bigquery.TableFieldSchema
	for token := ""; ; {
		page, err := persist(ctx, s.jobs.GetQueryResults(s.project, job).Location(location).PageToken(token).
			FormatOptionsUseInt64Timestamp(true).TimeoutMs(10_000).Context(ctx).Do)
		if err != nil {
			return model.QueryError(err)
		}
		if !page.JobComplete {
			continue // the call itself has waited
		}
		if fields == nil {
			fields = cmp.Or(page.Schema, &bigquery.TableSchema{}).Fields
			if err := into.Columns(namesOf(fields)); err != nil {
				return err
			}
		}
		if err := deliver(fields, page.Rows, into); err != nil || page.PageToken == "" {
			return err
		}
		token = page.PageToken
	}
}

// submit starts a job, and returns where it runs.
func (s *source) submit(
	ctx context.Context, job *bigquery.JobReference, st model.Statement,
) (location string, err error) {
	query := &bigquery.JobConfigurationQuery{Query: st.SQL, UseLegacySql: new(false), MaximumBytesBilled: s.bytesBilled}
	if s.dataset != "" {
		query.DefaultDataset = &bigquery.DatasetReference{ProjectId: s.project, DatasetId: s.dataset}
	}
	for _, arg := range st.Args {
		query.ParameterMode = "POSITIONAL"
		query.QueryParameters = append(query.QueryParameters, &bigquery.QueryParameter{
			ParameterType:  &bigquery.QueryParameterType{Type: parameterTypes[arg.Kind]},
			ParameterValue: &bigquery.QueryParameterValue{Value: arg.String(), ForceSendFields: []string{"Value"}},
		})
	}
	insert := s.jobs.Insert(s.project,
		&bigquery.Job{JobReference: job, Configuration: &bigquery.JobConfiguration{Query: query}})
	started, err := persist(ctx, insert.Context(ctx).Do)
	if answer, ok := errors.AsType[*googleapi.Error](err); ok && answer.Code == http.StatusConflict {
		return s.location, nil // an earlier attempt got through
	}
	if err != nil {
		return s.location, err
	}
	return cmp.Or(started.JobReference, job).Location, nil
}

var parameterTypes = map[value.Kind]string{
	value.Text:     "STRING",
	value.Integer:  "INT64",
	value.Decimal:  "NUMERIC",
	value.Float:    "FLOAT64",
	value.Bool:     "BOOL",
	value.Date:     "DATE",
	value.Time:     "TIME",
	value.DateTime: "DATETIME",
	value.Instant:  "TIMESTAMP",
}

// persist repeats a call that failed for a passing reason.
func persist[T any](ctx context.Context, call func(...googleapi.CallOption) (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := call()
		answer, answered := errors.AsType[*googleapi.Error](err)
		if !answered {
			return result, err
		}
		err = apiError{answer}
		isThrottled := answer.Code == http.StatusTooManyRequests || strings.Contains(answer.Body, "rateLimitExceeded")
		if answer.Code < 500 && !isThrottled {
			return result, backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithMaxTries(5))
}

type apiError struct{ answer *googleapi.Error }

func (e apiError) Unwrap() error { return e.answer }

func (e apiError) Error() string {
	text := fmt.Sprintf("BigQuery answered %d: %s", e.answer.Code,
		cmp.Or(e.answer.Message, http.StatusText(e.answer.Code)))
	if strings.Contains(e.answer.Body, "bytesBilledLimitExceeded") {
		text += " Read less, or raise max_bytes_billed in the warehouse's URL."
	}
	return text
}

func class(err error) string {
	if e, ok := errors.AsType[apiError](err); ok && len(e.answer.Errors) > 0 {
		return e.answer.Errors[0].Reason
	}
	return ""
}
