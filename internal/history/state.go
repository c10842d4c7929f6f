package history

import (
	"context"
	"time"
)

// State is what is remembered of a job, however long ago its runs were. A zero time is never.
type State struct {
	Since   time.Time // it was first heard of
	LastRun time.Time // the start of the last that was not interrupted
	LastOK  time.Time // the end of the last good one
	Alert   string    // the cause of the last alert that was delivered; empty once it has recovered
	IsStale bool      // an alert has said so
}

// State returns a job's state.
func (s *Store) State(ctx context.Context, job string) (State, error) {
	if err := s.know(ctx, job); err != nil {
		return State{}, err
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	var state State
	var since, lastRun, lastOK int64
	const query = "select since, last_run, last_ok, alert, stale from sheetsync_jobs where job = $1"
	err := s.db.QueryRowContext(ctx, query, job).Scan(&since, &lastRun, &lastOK, &state.Alert, &state.IsStale)
	state.Since, state.LastRun, state.LastOK = timeOf(since), timeOf(lastRun), timeOf(lastOK)
	return state, err
}

func timeOf(microseconds int64) time.Time {
	if microseconds == 0 {
		return time.Time{}
	}
	return time.UnixMicro(microseconds)
}

func (s *Store) know(ctx context.Context, job string) error {
	const insert = "insert into sheetsync_jobs (job, since) values ($1, $2) on conflict (job) do nothing"
	return s.exec(ctx, insert, job, time.Now().UnixMicro())
}

// NoteRun notes that a job has just ended a run.
func (s *Store) NoteRun(ctx context.Context, job string, started time.Time, isOK bool) error {
	const upsert = `insert into sheetsync_jobs (job, since, last_run, last_ok) values ($1, $2, $2, $3)
		on conflict (job) do update
		set last_run = excluded.last_run, last_ok = coalesce(nullif(excluded.last_ok, 0), sheetsync_jobs.last_ok)`
	var lastOK int64
	if isOK {
		lastOK = time.Now().UnixMicro()
	}
	return s.exec(ctx, upsert, job, started.UnixMicro(), lastOK)
}

// NoteAlert notes what people have been told of a job whose State has been read.
func (s *Store) NoteAlert(ctx context.Context, job, cause string, isStale bool) error {
	return s.exec(ctx, "update sheetsync_jobs set alert = $1, stale = $2 where job = $3", cause, isStale, job)
}

// isOfJob is the condition for the runs of the job $1, and of its parts.
const isOfJob = "substr(job || ' / ', 1, length(cast($1 as text)) + 3) = cast($1 as text) || ' / '"

// Rename gives jobs the runs and the state that they had under other names. It takes their present names by those.
func (s *Store) Rename(ctx context.Context, renames map[string]string) error {
	for old, now := range renames {
		for _, statement := range []string{
			"update sheetsync_runs set job = cast($2 as text) || substr(job, length(cast($1 as text)) + 1) " +
				"where " + isOfJob,
			"update sheetsync_jobs set job = $2 where job = $1 and $2 not in (select job from sheetsync_jobs)",
		} {
			if err := s.exec(ctx, statement, old, now); err != nil {
				return err
			}
		}
	}
	return nil
}
