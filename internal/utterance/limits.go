// Package utterance sorts what a user typed, in English or Chinese, with no
// model: which message is a request, and which sentences forbid, permit or
// scope. It quotes and never rephrases, and when unsure it keeps the sentence.
package utterance

import (
	"slices"
	"strings"
)

// Weight is how sure it is that a sentence is a limit. When room is short,
// the weightier ones stay.
type Weight string

const (
	// Permit allows something or lifts a limit. A limit without the words that
	// lifted it would mislead, so these are the last to go.
	Permit Weight = "permit"
	Firm   Weight = "firm"
	Likely Weight = "likely"
	// Unsure is a statement that is not plainly something else.
	Unsure Weight = "unsure"

	notALimit Weight = ""
)

// Certain reports whether the sentence has the wording of a limit.
func (w Weight) Certain() bool { return w == Permit || w == Firm }

// Limit is a stretch of the user's words.
type Limit struct {
	Text   string `json:"text"`
	Weight Weight `json:"weight"`
}

const (
	// typedEdge is how much of each end of a long message is taken for typed.
	// What lies between was pasted, and its rules may not be the user's.
	typedEdge = 2000
	// maxSpan bounds a limit that is joined with its neighbours.
	maxSpan = 1000
	// maxLimits is the most that are carried for one session or task.
	maxLimits = 400
)

// Limits returns the limits in a message, in order.
func Limits(message string) (limits []Limit) {
	all := sentences(message)
	previous := notALimit
	for i := 0; i < len(all); i++ {
		s := all[i]
		text := message[s.start:s.end]
		weight := weigh(text)
		if s.start > typedEdge && s.end < len(message)-typedEdge {
			weight = demote(weight)
		}
		// "Don't edit it" needs the sentence that says what "it" is.
		if weight.Certain() && i > 0 && !previous.Certain() && pointsBack(text) && s.end-all[i-1].start <= maxSpan {
			if s.start = all[i-1].start; previous != notALimit {
				limits = limits[:len(limits)-1]
			}
		}
		// "Leave these alone:" needs the list under it.
		if weight.Certain() && (strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")) {
			for first := i + 1; i+1 < len(all) && (all[i+1].listed || i+1 == first) && all[i+1].end-s.start <= maxSpan; i++ {
				s.end = all[i+1].end
			}
		}
		if previous = weight; weight != notALimit {
			limits = append(limits, Limit{Text: message[s.start:s.end], Weight: weight})
		}
	}
	return limits
}

func demote(weight Weight) Weight {
	if weight.Certain() {
		return Likely
	}
	return notALimit
}

func weigh(text string) Weight {
	whole := normalise(text)
	if isFiller(whole) || looksPasted(text) {
		return notALimit
	}
	plain := whole.without(maskCues())
	clauses := plain.clauses()
	asks := isQuestion(text, whole) && !whole.has(politeCues())
	switch permits, firm := plain.has(permitCues()), clauses.has(firmCues()); {
	case asks && (permits || firm):
		return Likely
	case permits:
		return Permit
	case firm:
		return Firm
	case asks && clauseCount(whole) == 1, whole.has(reportCues()) && clauseCount(whole) == 1:
		return notALimit
	case plain.has(likelyCues()):
		return Likely
	case asksForWork(whole) || asks:
		return notALimit
	}
	return Unsure
}

func clauseCount(n normal) int { return strings.Count(string(n), "|") - 1 }

func pointsBack(text string) bool {
	n := normalise(text)
	return wordCount(n) <= 10 && n.has(pronounCues())
}

// looksPasted knows a line of a log or of code by how it begins or ends.
func looksPasted(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	first = strings.Trim(first, "[]:")
	isDate := len(first) >= 10 && first[4] == '-' && strings.Trim(first[:10], "0123456789-") == ""
	return isDate || slices.Contains([]string{"ERROR", "WARN", "INFO", "DEBUG", "FATAL", "$", "//", "Traceback"}, first) ||
		strings.HasSuffix(first, "Error") && strings.HasPrefix(text, first+":") || strings.HasSuffix(text, "{") || strings.HasSuffix(text, ");")
}

// Append adds newer limits to older ones. A repeat moves to the end, since the
// order tells which word stands. Past the bound, the least sure go, from the middle.
func Append(limits []Limit, newer ...Limit) []Limit {
	limits = slices.Clone(limits)
	for _, limit := range newer {
		limits = append(slices.DeleteFunc(limits, func(l Limit) bool { return l.Text == limit.Text }), limit)
		if len(limits) > maxLimits {
			at := leastSure(limits)
			limits = slices.Delete(limits, at, at+1)
		}
	}
	return limits
}

func leastSure(limits []Limit) int {
	for _, weight := range []Weight{Unsure, Likely, Firm} {
		var places []int
		for i, limit := range limits {
			if limit.Weight == weight {
				places = append(places, i)
			}
		}
		if places != nil {
			return places[len(places)/2]
		}
	}
	return len(limits) / 2
}

// Stated wraps limits that someone gave as such.
func Stated(texts []string) (limits []Limit) {
	for _, text := range texts {
		limits = append(limits, Limit{Text: text, Weight: Firm})
	}
	return limits
}
