package library

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/imback/imback/vault"
	"github.com/imback/imback/vault/parse"
)

// frontMatter is what Obsidian and its web clipper record about a document.
type frontMatter struct {
	title, description, url, date string
	tags, aliases                 []string
	// values is the text of all properties, where authors and links are.
	values string
}

var (
	propertyKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?([\pL\pN_][\pL\pN_ .-]*?)["']? *[:：=]`) })
	webAddress  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bhttps?://[^\s<>"]+`) })
)

// cutFrontMatter reads a document as leniently as a note, and returns its body
// with the number of the body's first line.
func cutFrontMatter(id, text string) (front frontMatter, body string, firstLine int) {
	note, _ := parse.Note(vault.NoteID(id), []byte(text)) // it is text already
	header := strings.TrimSuffix(strings.TrimRight(text, " \t\n"), note.Body)
	p := propertiesIn(header)
	front = frontMatter{
		title: note.Title, description: strings.Join(p.list("description"), ", "), values: p.values(),
		aliases: p.list("aliases", "alias"),
		url:     addressIn(p.raw("source", "url", "link")),
		date:    p.date("published", "date", "created", "clipped"),
	}
	for _, tags := range p.list("tags", "tag") {
		front.tags = append(front.tags, strings.Fields(tags)...)
	}
	return front, note.Body, 1 + strings.Count(header, "\n")
}

// property is a key in lower case, and the lines of its value as typed.
type property struct {
	key   string
	lines []string
}

type properties []property

func propertiesIn(header string) (all properties) {
	for line := range strings.Lines(header) {
		if key := propertyKey().FindStringSubmatch(line); key != nil {
			all = append(all, property{strings.ToLower(key[1]), []string{line[len(key[0]):]}})
		} else if last := len(all) - 1; last >= 0 && strings.Trim(line, "-+. \n") != "" {
			all[last].lines = append(all[last].lines, line)
		}
	}
	return all
}

func (all properties) raw(keys ...string) string {
	var lines []string
	for _, key := range keys {
		if i := slices.IndexFunc(all, func(p property) bool { return p.key == key }); i >= 0 {
			lines = append(lines, all[i].lines...)
		}
	}
	return strings.Join(lines, "")
}

// list has the note parser read the values, as the list of a note that has
// nothing else: it knows the many ways in which people write one.
func (all properties) list(keys ...string) (items []string) {
	for _, key := range keys {
		if value := all.raw(key); strings.TrimSpace(value) != "" {
			note, _ := parse.Note("", []byte("---\ntitle: x\ndescription: x\npaths:"+value+"\n---\n"))
			items = append(items, note.Paths...)
		}
	}
	return items
}

// values leaves out the keys, and the properties that are fields of their own.
func (all properties) values() string {
	var lines []string
	for _, p := range all {
		if !slices.Contains([]string{"title", "tags", "aliases"}, p.key) {
			lines = append(lines, p.lines...)
		}
	}
	return strings.Join(lines, "")
}

func addressIn(value string) string {
	address := strings.TrimRight(webAddress().FindString(value), "'”")
	if strings.Contains(value, "]("+address) { // [title](address)
		return strings.TrimSuffix(address, ")")
	}
	return address
}

// date returns the first value that can be a date, which a template's
// {{date}} cannot. One that is not ISO stays as typed: 01/02/2024 is two dates.
func (all properties) date(keys ...string) string {
	for _, key := range keys {
		value := strings.Trim(all.raw(key), " \t\n\"'[]") // it may link to a daily note
		if day, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err == nil {
			return day.Format(time.DateOnly)
		} else if strings.ContainsAny(value, "0123456789") {
			return value
		}
	}
	return ""
}
