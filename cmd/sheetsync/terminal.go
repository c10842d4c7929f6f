package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// style is an ANSI code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// widestCell is where a table cuts a value short.
const widestCell = 40

// terminal is an output stream. Everything goes out through it, so that no control character in data can.
type terminal struct {
	io.Writer
	isTerminal, hasColor bool
}

func newTerminal(file *os.File) *terminal {
	isTerminal := term.IsTerminal(int(file.Fd()))
	return &terminal{file, isTerminal, isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

type styled struct {
	style style
	text  string
}

func styleAll(s style, texts []string) []styled {
	cells := make([]styled, len(texts))
	for i, text := range texts {
		cells[i] = styled{s, text}
	}
	return cells
}

// escape spells out the characters that could move the cursor or reorder the line.
func escape(text string, spell func(rune) string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			escaped.WriteString(spell(r))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func oneLine(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func (t *terminal) paint(s style, text string) string {
	if !t.hasColor || s == plain {
		return oneLine(text)
	}
	return "\x1b[" + string(s) + "m" + oneLine(text) + "\x1b[0m"
}

// println prints a message, which may have several lines.
func (t *terminal) println(s style, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		t.printLine(styled{s, line})
	}
}

func (t *terminal) printLine(parts ...styled) {
	var line strings.Builder
	for _, part := range parts {
		line.WriteString(t.paint(part.style, part.text))
	}
	fmt.Fprintln(t, strings.TrimRight(line.String(), " "))
}

func (t *terminal) printTable(rows [][]styled, widest int) {
	widths := map[int]int{}
	for _, row := range rows {
		for i := range row {
			row[i].text = runewidth.Truncate(oneLine(row[i].text), widest, "…")
			widths[i] = max(widths[i], runewidth.StringWidth(row[i].text))
		}
	}
	for _, row := range rows {
		var parts []styled
		for i, cell := range row {
			parts = append(parts, cell,
				styled{plain, strings.Repeat(" ", widths[i]-runewidth.StringWidth(cell.text)+2)})
		}
		t.printLine(parts...)
	}
}

func (t *terminal) printJSON(result any) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		panic(err) // results are plain data
	}
	fmt.Fprintln(t, escapeForJSON(strings.TrimSpace(text.String())))
}

func escapeForJSON(text string) string {
	return escape(text, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}
