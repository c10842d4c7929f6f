package reconcile

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"sheetsync/sink"
	"sheetsync/sink/grid"
)

// Tasks that run together share their requests, and each is still written as if it were alone. A task is a coroutine,
// and only one runs at a time. When it needs Google, it hands its request to its lane, and rests. Once all
// tasks rest, their requests of one kind go out as one, and those tasks go on:
//
//	north   read ┐   plan   write ┐   check
//	south   read ┤   plan   write ┘   check
//	west    read ┘   plan: in step
//	        1 request             1 request

// lane is one task's way to its spreadsheet. A nil lane is that of a task which is alone, and makes requests at once.
type lane struct{ rest func(request) bool }

// request has one of its fields.
type request struct {
	open  *opening
	read  *reading
	write *writing
}

type opening struct {
	do   func(context.Context) (*sink.Book, error)
	book *sink.Book
	err  error
}

type reading struct {
	sink.TabRead
	seen sink.Seen
}

type writing struct {
	sink.TabBatch
	// check is called when the write's turn has come, and the batch is not sent if it fails.
	check func(lane *lane, hasWaited bool) error
	asked time.Time

	reply grid.View
	err   error
}

// wait hands in a request, and returns once that has been made.
func (l *lane) wait(ctx context.Context, own request) error {
	switch {
	case l == nil:
		serve(ctx, []request{own})
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !l.rest(own):
		return sink.ErrStopped
	}
	return nil
}

func (l *lane) open(ctx context.Context, do func(context.Context) (*sink.Book, error)) (*sink.Book, error) {
	own := &opening{do: do}
	err := l.wait(ctx, request{open: own})
	return own.book, cmp.Or(err, own.err)
}

// link is a tab, and the lane by which it is reached.
type link struct {
	tab  *sink.Tab
	lane *lane
}

func (l link) read(ctx context.Context, what sink.Reading) (grid.View, error) {
	seen := l.readPages(ctx, what, nil)
	return seen.View, seen.Err
}

// readPages gives each page of a reading to onPage, unless that is nil.
func (l link) readPages(ctx context.Context, what sink.Reading, onPage func(grid.View)) sink.Seen {
	own := &reading{TabRead: sink.TabRead{Tab: l.tab, Reading: what, OnPage: onPage}}
	if err := l.lane.wait(ctx, request{read: own}); err != nil {
		return sink.Seen{Err: err}
	}
	return own.seen
}

// write is sink.Book.Send for one batch.
func (l link) write(ctx context.Context, own *writing) (grid.View, error) {
	own.Tab, own.asked = l.tab, time.Now()
	err := l.lane.wait(ctx, request{write: own})
	return own.reply, cmp.Or(err, own.err)
}

// together runs some tasks side by side, and returns once all have ended. Their shared requests use ctx.
func together(ctx context.Context, count int, task func(i int, lane *lane)) {
	if count == 1 {
		task(0, nil)
		return
	}
	type resting struct {
		request
		resume func() (request, bool)
	}
	var ready, waiting []resting
	for i := range count {
		resume, stop := iter.Pull(func(rest func(request) bool) { task(i, &lane{rest}) })
		defer stop()
		ready = append(ready, resting{resume: resume})
	}
	for len(ready) > 0 {
		for _, r := range ready {
			if next, goesOn := r.resume(); goesOn {
				waiting = append(waiting, resting{next, r.resume})
			}
		}
		slices.SortStableFunc(waiting, func(a, b resting) int { return a.kind() - b.kind() })
		var alike []request
		for len(alike) < len(waiting) && waiting[len(alike)].kind() == waiting[0].kind() {
			alike = append(alike, waiting[len(alike)].request)
		}
		serve(ctx, alike)
		ready, waiting = waiting[:len(alike)], slices.Clone(waiting[len(alike):])
	}
}

// kind is the same for requests that can go out as one. The lowest kind is served first,
// so that the tasks which are behind catch up, and as many as can be share each write.
func (r request) kind() int {
	const details = 100
	switch {
	case r.open != nil:
		return 0
	case r.read != nil:
		return details + int(r.read.Detail)
	default:
		return 2*details + int(r.write.Reply.Detail)
	}
}

// serve makes some requests of one kind.
func serve(ctx context.Context, requests []request) {
	switch {
	case len(requests) == 0:
	case requests[0].open != nil:
		book, err := requests[0].open.do(ctx)
		for _, r := range requests {
			r.open.book, r.open.err = book, err
		}
	case requests[0].read != nil:
		var reads []sink.TabRead
		for _, r := range requests {
			reads = append(reads, r.read.TabRead)
		}
		for i, seen := range reads[0].Tab.Book().Read(ctx, reads...) {
			requests[i].read.seen = seen
		}
	default:
		for _, writes := range inAdvisedSizes(requests) {
			sendTogether(ctx, writes)
		}
	}
}

// inAdvisedSizes groups writes so that no request is larger than Google advises, unless one batch is.
func inAdvisedSizes(requests []request) (groups [][]*writing) {
	const bytesPerTab = 4 << 10 // for its marker, its checks and the like
	bytes := 0
	for _, r := range requests {
		own := r.write.Bytes() + bytesPerTab
		if r.write.Elsewhere != nil || isEntangled(r.write.Plan) {
			own += advisedBytes // it goes alone, since the other batches may change the formulas that it writes
		}
		if bytes += own; groups == nil || bytes > advisedBytes {
			groups, bytes = append(groups, nil), own
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r.write)
	}
	return groups
}

// shortWait is a wait after which what was last seen of a tab is as good as new.
const shortWait = time.Second

// sendTogether sends in one request the batches that pass their last check.
func sendTogether(ctx context.Context, writes []*writing) {
	sent := writes
	replies, err := writes[0].Tab.Book().Send(ctx, func() (batches []sink.TabBatch) {
		together(ctx, len(writes), func(i int, lane *lane) {
			writes[i].err = writes[i].check(lane, time.Since(writes[i].asked) > shortWait)
		})
		sent = slices.DeleteFunc(slices.Clone(writes), func(w *writing) bool { return w.err != nil })
		for _, w := range sent {
			batches = append(batches, w.TabBatch)
		}
		return batches
	})
	for i, w := range sent {
		switch {
		case err == nil:
			w.reply = replies[i]
		case len(sent) == 1 || sink.IsUnsettled(err):
			w.err = err
		default:
			// None of the batches has applied. Each is sent alone, so that one tab's trouble stays its own.
			w.asked = time.Time{}
			sendTogether(ctx, []*writing{w})
		}
	}
}
