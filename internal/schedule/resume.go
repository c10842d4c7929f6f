package schedule

import (
	"time"

	"github.com/robfig/cron/v3"
)

// Resume returns a schedule that first fires at a given time, if that is still to come. So an
// interval is not begun anew.
func Resume(schedule cron.Schedule, first time.Time) cron.Schedule { return resumed{schedule, first} }

type resumed struct {
	cron.Schedule
	first time.Time
}

func (r resumed) Next(now time.Time) time.Time {
	if now.Before(r.first) {
		return r.first
	}
	return r.Schedule.Next(now)
}
