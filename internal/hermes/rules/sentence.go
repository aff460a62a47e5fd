package rules

import (
	"slices"
	"strings"

	"github.com/imback/imback/internal/cue"
)

// signal is a set of things that a sentence's wording shows.
type signal uint64

const (
	lasting    signal = 1 << iota // "from now on"
	standing                      // lasting, even in an order for work
	scoped                        // "in this repo"
	absolute                      // "never push"
	practice                      // "we use"
	obliges                       // "must"
	binds                         // "must", as against "should"
	general                       // its subject is a whole class
	forbids                       // "don't"
	habitual                      // "before you commit"
	recurs                        // "stop adding", "when you add a"
	prefers                       // "I prefer"
	likes                         // "not a fan"
	lifts                         // "we moved to"
	permits                       // "it's fine to"
	informs                       // "fyi"
	describes                     // "lives in"
	arranged                      // "is owned by"
	follows                       // "so no CTEs"
	ours                          // "we", "our"
	singles                       // "this", "that": it points at one thing
	quotes                        // it holds a quoted sentence
	contrasts                     // "X, not Y"
	chooses                       // "use pnpm, not npm"
	corrects                      // "no,"
	technical                     // it names something in software
	manner                        // it is about how the agent talks
	leansBack                     // "don't edit it"
	orders                        // it asks for a piece of work
	urges                         // a clause of it is an order
	oneOff                        // "for now"
	asks                          // a question
	politely                      // a request in the form of one
	supposes                      // "what if"
	reports                       // "the docs say"
	vents                         // "ugh"
	passing                       // a fault or an event
	maybePaste                    // it stands beside a paste
	foreign                       // it is someone else's
)

// sentence is one sentence of a message, with what its wording shows.
type sentence struct {
	start, end int
	text       string
	signals    signal
	terms      termSet
	listed     bool
}

// is reports whether the sentence shows any of the signals.
func (s sentence) is(signals signal) bool { return s.signals&signals != 0 }

func (s sentence) own() bool { return !s.is(maybePaste | foreign) }

// read returns the sentences that the user may have typed.
func read(message string) (all []sentence) {
	for _, part := range typedStretches(message) {
		spoken := withoutQuotations(message[part.start:part.end])
		handedOver, unsure := false, part.unsure
		for _, found := range cue.Sentences(spoken) {
			for _, at := range splitAtPivot(spoken, found) {
				s := sentence{start: part.start + at.Start, end: part.start + at.End, listed: at.Listed}
				s.text = message[s.start:s.end]
				s.terms = termsOf(s.text)
				s.signals = signalsOf(spoken[at.Start:at.End], s.terms)
				// What follows "here's the mail:" is theirs, and what follows "the wiki says" may be.
				if handedOver = handedOver || handsOver(spoken[at.Start:at.End]); handedOver {
					s.signals |= foreign
				}
				if unsure = unsure || s.is(reports); unsure {
					s.signals |= maybePaste
				}
				if s.is(leansBack) && len(all) > 0 {
					s.signals |= all[len(all)-1].signals & technical
				}
				all = append(all, s)
			}
		}
	}
	return all
}

var (
	colon = pattern(`: |：`)
	pivot = pattern(`(?:[,;] | [-–—] |[，；])(?:and |but )?| and | but `)
)

// handsOver reports whether a sentence goes on, after a colon, in someone else's words.
func handsOver(text string) bool {
	if !strings.Contains(text, ": ") && !strings.Contains(text, "：") {
		return false
	}
	at := colon().FindStringIndex(text)
	if !introduces(text[:at[1]]) {
		return false
	}
	// "Commit messages: keep them short" opens with a topic.
	label := cue.Normalise(text[:at[0]])
	return isReported(label) || label.Words() >= 3 && !saysAlwaysOrNever(wordsOf(label))
}

// splitAtPivot parts "fix the test, and from now on run it first" into the task and the rule.
func splitAtPivot(message string, s cue.Sentence) []cue.Sentence {
	text := message[s.Start:s.End]
	if !cue.Normalise(text).Has(lastingCues()) {
		return []cue.Sentence{s}
	}
	for _, at := range pivot().FindAllStringIndex(text, -1) {
		head, tail := text[:at[0]], text[at[1]:]
		opening := tail
		if next := pivot().FindStringIndex(tail); next != nil {
			opening = tail[:next[0]]
		}
		if !cue.Normalise(opening).Has(lastingCues()) || cue.Normalise(tail).Words() < 5 {
			continue
		}
		if before := signalsOf(head, nil); before&(orders|oneOff) != 0 && before&(lasting|absolute|supposes|asks) == 0 {
			return []cue.Sentence{{Start: s.Start, End: s.Start + at[0], Listed: s.Listed}, {Start: s.Start + at[1], End: s.End}}
		}
	}
	return []cue.Sentence{s}
}

func signalsOf(text string, terms termSet) (signals signal) {
	whole := normalise(text)
	plain := whole.Without(maskCues())
	clauses := plain.Clauses()
	words := wordsOf(clauses)
	bare, opening := whole, words
	if lead := leadLength(text); lead > 0 {
		bare = normalise(text[lead:])
		opening = wordsOf(bare.Without(maskCues()).Clauses())
	}
	has := func(list func() cue.List) bool { return plain.Has(list()) || clauses != plain && clauses.Has(list()) }
	mark := func(signal signal, shown bool) {
		if shown {
			signals |= signal
		}
	}
	mark(lasting, has(lastingCues))
	mark(standing, has(standingCues))
	mark(scoped, has(scopeCues))
	mark(absolute, has(absoluteCues) || saysAlwaysOrNever(words) || isAlwaysDone(opening))
	mark(practice, tellsPractice(words) || has(practiceCues))
	mark(binds, has(bindingCues))
	mark(obliges, signals&binds != 0 || has(modalCues))
	mark(general, opensWithClass(opening))
	mark(forbids, has(forbidCues) || bansThing(opening))
	mark(recurs, has(recurringCues))
	mark(habitual, signals&recurs != 0 || has(habitualCues) || ordersHabit(opening))
	mark(prefers, has(preferenceCues))
	mark(likes, has(tasteCues))
	mark(lifts, has(liftCues))
	mark(permits, has(permitCues))
	mark(informs, has(asideCues))
	mark(arranged, has(arrangedCues))
	mark(describes, signals&arranged != 0 || has(stateCues))
	mark(ours, has(teamCues))
	mark(singles, slices.ContainsFunc(opening, func(word string) bool { return isOneOf(word, "this", "these", "it", "here", "这个", "这里", "这") }))
	mark(quotes, strings.Contains(text, "~~~"))
	mark(contrasts, has(contrastCues))
	mark(chooses, choosesByName(opening))
	mark(corrects, has(correctionCues))
	mark(technical, slices.ContainsFunc(terms, func(t term) bool { return isTechnical(t) && !isNumber(t) }) || strings.Contains(text, "`"))
	mark(manner, has(mannerCues))
	mark(leansBack, bare.Has(backCues()))
	mark(orders, has(requestCues) || opensWithOrder(opening) && !ordersHabit(opening))
	if signals&lasting != 0 {
		words = wordsOf(clauses.Without(lastingCues()))
	}
	mark(urges, holdsOrder(words))
	mark(oneOff, has(oneOffCues))
	mark(asks, strings.ContainsAny(text, "?？") && questionMark().MatchString(text) || bare.Has(questionCues()))
	mark(politely, signals&asks != 0 && has(requestCues))
	mark(supposes, whole.Has(hypotheticalCues()))
	mark(reports, isReported(whole))
	mark(vents, whole.Has(ventingCues()))
	news := withoutConsequence(bare)
	mark(passing, news.Has(passingCues()) || signals&(likes|recurs) == 0 && news.Has(personalCues()))
	mark(follows, plain.Has(thereforeCues()))
	return signals
}

// withoutConsequence cuts "…, so it can't be removed", which reports no fault.
func withoutConsequence(n cue.Normal) cue.Normal {
	cause := n
	for _, word := range []string{" so ", " because ", " otherwise ", " if ", " since ", " or else ", "所以", "否则", "不然", "因为"} {
		if at := strings.Index(string(n), word); at >= 0 && at < len(cause) {
			cause = n[:at]
		}
	}
	if cause != n && cause.Words() >= 4 {
		return cause + " | $ "
	}
	return n
}

// questionMark passes over "?." and "??" in code.
var questionMark = pattern(`？|\w\?+[!)"' ]*$|[^\s?]\? |\?$`)

var leadEnd = pattern(`\s*(?:[,.:;!，。：；！…]+(?:\s+|$)|[，。：；！]|\s[-–—]+\s|—)\s*`)

// leadLength measures an opening such as "No, that's wrong." or "btw".
func leadLength(text string) (length int) {
	for {
		rest := text[length:]
		first, _, spaced := strings.Cut(rest, " ")
		if size := punctuatedLead(rest); size > 0 {
			length += size
		} else if spaced && glueLeads()[strings.ToLower(first)] {
			length += len(rest) - len(strings.TrimLeft(rest[len(first):], " "))
		} else {
			return length
		}
	}
}

// punctuatedLead measures a listed opening with the punctuation that ends it.
func punctuatedLead(text string) int {
	end := strings.IndexAny(text, ",.:;!，。：；！…-–—")
	if end < 0 || !leads()[strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text[:end])), "'", ""), "’", "")] {
		return 0
	}
	if at := leadEnd().FindStringIndex(text); at != nil && at[0] <= end {
		return at[1]
	}
	return 0
}
