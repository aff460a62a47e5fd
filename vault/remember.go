package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/imback/imback/internal/layout"
	"github.com/imback/imback/internal/redact"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/textfile"
)

const (
	defaultTopic = "general"
	maxTitle     = 100
	maxSlug      = 48
)

// Draft is something to remember.
type Draft struct {
	Text string `json:"text"`
	// Quote is the user's own words, where Text is someone else's.
	Quote string `json:"quote,omitempty"`
	Topic string `json:"topic,omitempty"`
	// Source says who is behind the note.
	Source string `json:"source,omitempty"`
	Pinned bool   `json:"pinned,omitempty"`
}

// Redacted returns the draft without secrets.
func (d Draft) Redacted() Draft {
	d.Text, d.Quote, d.Topic = redact.Text(strings.TrimSpace(d.Text)), redact.Text(strings.TrimSpace(d.Quote)), redact.Text(d.Topic)
	return d
}

// Place returns the file that Remember would use for a draft, and whether a
// note with that text is already there. It writes nothing.
func (v *Vault) Place(d Draft) (file File, exists bool, err error) {
	d = d.Redacted()
	switch size := len(d.markdown()); {
	case d.Text == "":
		return "", false, errors.New("there is nothing to remember: the text is empty")
	case size > maxNoteBytes:
		return "", false, fmt.Errorf("the note would be %d bytes, over the limit of %d", size, maxNoteBytes)
	}
	if _, _, err := textfile.Decode([]byte(d.markdown())); err != nil {
		return "", false, fmt.Errorf("the note is %w", err)
	}
	topic := slugify(d.Topic, defaultTopic)
	if _, err := os.Lstat(v.Path(File(topic))); err == nil {
		if _, err := v.confine(v.Path(File(topic))); err != nil {
			return "", false, err
		}
	}
	stem := topic + "/" + slugify(d.title(), "note")
	for n, file := 2, File(stem+".md"); ; n, file = n+1, File(fmt.Sprintf("%s-%d.md", stem, n)) {
		if _, err := os.Lstat(v.Path(file)); err != nil {
			return file, false, nil //nolint:nilerr // free, or the write will say why not
		}
		data, _ := v.Read(file)
		if text, _ := textfile.Plain(data); strings.Contains(text+"\n", "---\n\n"+d.Text+"\n\n") {
			return file, true, nil
		}
	}
}

// Remember stores a draft as a note, without its secrets. It never overwrites
// a note; remembering the same text again can only pin it.
func (v *Vault) Remember(d Draft) (File, error) {
	unlock, err := v.lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	file, exists, err := v.Place(d)
	switch {
	case err != nil:
		return "", err
	case exists && d.Pinned:
		return file, v.pin(file)
	case exists:
		return file, nil
	}
	// The personal vault begins with its first note.
	config := filepath.Join(v.Dir, layout.Config)
	if _, err := os.Lstat(config); errors.Is(err, fs.ErrNotExist) {
		if err := safefile.Write(config, fmt.Appendf(nil, "format = %d\n", layout.Format), 0o644); err != nil {
			return "", err
		}
	}
	return file, safefile.Write(v.Path(file), []byte(d.Redacted().markdown()), 0o644)
}

func (v *Vault) lock() (unlock func(), err error) {
	return safefile.Lock(layout.State.In(v.Dir, "notes.lock"), 10*time.Second)
}

// pin changes one line of front matter and keeps every other byte.
func (v *Vault) pin(file File) error {
	data, err := v.Read(file)
	if err != nil {
		return err
	}
	text, encoding, err := textfile.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", v.Path(file), err)
	}
	lines := slices.Collect(strings.Lines(text))
	isFence := func(line string) bool { return strings.TrimSpace(line) == "---" }
	end := 1 + slices.IndexFunc(lines[1:], isFence)
	if !isFence(lines[0]) || end == 0 {
		return fmt.Errorf("%s: has no front matter to pin it in", v.Path(file))
	}
	front := slices.DeleteFunc(slices.Clone(lines[:end]), func(line string) bool { return strings.HasPrefix(strings.ToLower(line), "pinned:") })
	lines = slices.Concat(front, []string{"pinned: true" + textfile.LineEnd(text)}, lines[end:])
	return safefile.Rewrite(v.Path(file), encoding.Encode(strings.Join(lines, "")))
}

func (d Draft) title() string {
	title, _, _ := strings.Cut(d.Text, "\n")
	for _, end := range []string{". ", "。"} {
		title, _, _ = strings.Cut(title, end)
	}
	return textfile.Clip(strings.TrimSuffix(textfile.OneLine(title), "."), maxTitle)
}

func (d Draft) markdown() string {
	var out strings.Builder
	// A JSON string is a YAML string, whatever is in it.
	field := json.NewEncoder(&out)
	field.SetEscapeHTML(false)
	out.WriteString("---\ntitle: ")
	_ = field.Encode(d.title())
	if d.Source != "" {
		out.WriteString("source: ")
		_ = field.Encode(d.Source)
	}
	if d.Pinned {
		out.WriteString("pinned: true\n")
	}
	out.WriteString("---\n\n" + d.Text + "\n")
	if d.Quote != "" {
		out.WriteString("\n> " + strings.ReplaceAll(d.Quote, "\n", "\n> ") + "\n")
	}
	return out.String()
}

// slugify makes a file name of the first words of text, in any script.
func slugify(text, fallback string) string {
	text = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(text))
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return fallback
	}
	slug := textfile.Head(words[0], maxSlug)
	for _, word := range words[1:] {
		if len(slug)+1+len(word) > maxSlug {
			break
		}
		slug += "-" + word
	}
	return slug
}
