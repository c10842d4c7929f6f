package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"sheetsync/internal/config"
)

// asker asks the person at the terminal. Where there is none, each answer is the one proposed.
type asker struct {
	in  *bufio.Reader // nil without a terminal
	out *terminal
}

func newAsker(out *terminal) asker {
	if !out.isTerminal || !term.IsTerminal(int(os.Stdin.Fd())) {
		return asker{}
	}
	return asker{bufio.NewReader(os.Stdin), out}
}

func (a asker) line(ctx context.Context, question, proposed string) (string, error) {
	if a.in == nil {
		return proposed, nil
	}
	if proposed != "" {
		question += " [" + proposed + "]"
	}
	fmt.Fprint(a.out, a.out.paint(bold, question+": "))
	answered := make(chan string, 1)
	go func() {
		answer, _ := a.in.ReadString('\n') // the end of the input is an empty answer
		answered <- strings.TrimSpace(answer)
	}()
	select {
	case answer := <-answered:
		return cmp.Or(answer, proposed), nil
	case <-ctx.Done():
		return "", errors.New("\nNo file was written")
	}
}

// complete asks for what a draft lacks, unless the first answer shows that a starter is wanted.
func (a asker) complete(ctx context.Context, draft *config.Draft) (err error) {
	fill := func(answer *string, question, proposed string) {
		if *answer == "" && err == nil && a.in != nil {
			*answer, err = a.line(ctx, question, proposed)
		}
	}
	if fill(&draft.Table, "Table to sync, or nothing for a starter file", ""); draft.Table == "" {
		return err
	}
	if os.Getenv(warehouseVariable) == "" {
		fill(&draft.Warehouse, "Warehouse URL, such as postgres://me:secret@host/db", "")
	}
	fill(&draft.Spreadsheet, "Link of the spreadsheet", "")
	if os.Getenv("GOOGLE_CREDENTIALS") == "" {
		fill(&draft.Credentials, "Key file of a service account", "key.json")
	}
	return err
}
