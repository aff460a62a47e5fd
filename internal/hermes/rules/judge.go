package rules

import (
	"slices"
	"strings"
)

// grade is how sure it is that a sentence should be remembered.
type grade int

const (
	worthless grade = iota
	possible
	certain
)

// doubt is the reason, shown to the user, for asking first.
type doubt string

const (
	doubtDuration doubt = "it may have been meant only for that task"
	doubtFact     doubt = "it reads like a fact, but was not given as one to keep"
	doubtTaste    doubt = "it may be a passing preference"
	doubtSubject  doubt = "it does not say plainly what it is about"
	doubtQuestion doubt = "it came with a question"
	doubtMood     doubt = "it may have been said in jest or annoyance"
	doubtSupposed doubt = "it came with a supposition"
	doubtPasted   doubt = "it may be someone else's words"
	doubtMany     doubt = "the message held many rules, as a pasted document does"
)

type verdict struct {
	grade grade
	doubt doubt
}

// doubted lowers a certain verdict, and leaves the others.
func (v verdict) doubted(reason doubt) verdict {
	if v.grade == certain {
		return verdict{possible, reason}
	}
	return v
}

// mood is what the message as a whole shows.
type mood struct {
	signals  signal
	corrects bool
	// lastQuestion is where the last true question starts, or -1.
	lastQuestion int
}

func (m mood) is(signals signal) bool { return m.signals&signals != 0 }

func moodOf(all []sentence, refusal bool) mood {
	m := mood{corrects: refusal, lastQuestion: -1}
	for i, s := range all {
		signals := s.signals
		// An order that is a rule, or spells out the rule before it, is no task.
		if s.is(lasting|absolute|scoped|habitual|chooses) || s.is(manner) && s.is(contrasts) || m.corrects && i > 0 && all[i-1].is(forbids) || i > 0 && continues(all[i-1], s) && all[i-1].is(obliges|forbids|likes|prefers) {
			signals &^= orders
		}
		// "Why did you use npm?" is a reproach.
		if s.is(corrects) {
			signals &^= asks | passing
		}
		if signals&asks != 0 && !s.is(politely) {
			m.lastQuestion = s.start
		}
		m.signals |= signals
		m.corrects = m.corrects || s.is(corrects)
	}
	return m
}

// judge weighs a sentence's own wording, then all that speaks against it.
func judge(s sentence, m mood) verdict {
	v := weigh(s, m)
	outright := s.is(lasting) && v.grade == certain
	switch {
	case s.is(foreign | supposes):
		return verdict{}
	case s.is(asks):
		return only(s.is(politely) && s.is(lasting), doubtQuestion)
	case s.is(oneOff):
		// "Fine this time, but never again" holds both.
		outlasts := s.is(lasting|prefers|scoped|recurs) && s.is(technical|manner) && v.grade != worthless
		return only(outlasts || s.is(absolute|practice) && m.corrects, doubtDuration)
	case s.is(reports):
		// "The README says npm, but in this repo we use pnpm."
		return only(s.is(practice|lifts) && s.is(corrects|scoped|contrasts), doubtPasted)
	case m.is(reports | foreign):
		return only(v.grade == certain && s.is(lasting|scoped|practice), doubtPasted)
	case s.is(maybePaste):
		return only(v.grade == certain, doubtPasted)
	case m.is(supposes):
		return only(v.grade == certain && s.is(lasting|scoped|practice), doubtSupposed)
	case m.is(vents):
		return only(v.grade == certain && s.is(technical|manner) || v.grade == possible && m.corrects && s.is(forbids|practice), doubtMood)
	case m.lastQuestion > s.start:
		return only(v.grade == certain, doubtQuestion)
	case outright:
		return v
	case m.is(oneOff):
		return only(v.grade == certain || v.grade == possible && m.is(lasting), doubtDuration)
	case m.is(orders) && !s.is(scoped|practice|prefers|lifts):
		// Beside a task, a ban or a "must" is most often that task's requirement.
		apart := m.corrects || !s.is(orders) && (s.is(likes|manner) || s.is(lasting|informs|general) && !s.is(obliges))
		return only(v.grade == certain || v.grade == possible && apart, doubtDuration)
	case m.is(asks) && v.grade == possible:
		return verdict{}
	}
	return v
}

func only(worthAsking bool, reason doubt) verdict {
	if worthAsking {
		return verdict{possible, reason}
	}
	return verdict{}
}

// weigh grades a sentence by its wording alone.
func weigh(s sentence, m mood) verdict {
	subject := s.is(technical | manner)
	switch {
	case len(s.terms) == 0:
		return only(s.is(lasting|absolute) && s.is(leansBack), doubtSubject)
	case isPlain(s, m):
		if subject || s.is(chooses|scoped) || s.is(absolute|practice) && (namesChoice(s) || m.corrects && len(s.terms) >= 2) {
			return verdict{grade: certain}
		}
		return only(!s.is(passing), doubtSubject)
	case s.is(manner) && s.is(contrasts|forbids) || s.is(manner) && s.is(urges) && strings.HasPrefix(strings.ToLower(s.text), "when"):
		return verdict{possible, doubtTaste}
	case !subject:
		return only(mayHaveSubject(s, m), doubtSubject)
	case s.is(likes):
		return verdict{possible, doubtTaste}
	case s.is(orders):
		return only(s.is(habitual|lasting|absolute) && !s.is(singles) || m.corrects && s.is(contrasts|describes|habitual), doubtDuration)
	case s.is(passing) && s.is(recurs) && !s.is(forbids|urges|obliges|corrects):
		return verdict{}
	case s.is(forbids | habitual | permits | lasting | absolute | practice):
		return verdict{possible, doubtDuration}
	case s.is(obliges):
		return only(!s.is(passing) || s.is(general), doubtDuration)
	}
	return only(mayBeFact(s, m), doubtFact)
}

// mayHaveSubject gives a second chance to a sentence whose subject is in no list.
func mayHaveSubject(s sentence, m mood) bool {
	if len(s.terms) < 2 || m.is(passing) || s.is(orders) {
		return false
	}
	supported := m.is(technical|manner) || m.corrects || s.is(contrasts|ours|recurs|informs|scoped)
	return supported && s.is(forbids|likes|obliges|habitual|describes) || s.is(arranged) || s.is(likes) && s.is(urges)
}

// mayBeFact tells how things are arranged from what has just gone wrong or needs doing.
func mayBeFact(s sentence, m mood) bool {
	switch {
	case len(s.terms) < 3 && !s.is(contrasts) || endsInColon(s.text) || s.is(quotes):
		return false
	case s.is(describes) && (m.corrects || s.is(informs)), s.is(scoped):
		return true
	case s.is(describes) && s.is(general):
		return !s.is(passing)
	case s.is(passing) || m.is(passing) && !m.corrects:
		return false
	case s.is(describes | informs | contrasts | ours):
		return true
	}
	return m.corrects || !s.is(urges) && len(s.terms) >= 4 && isPresentTense(wordsOfText(s.text))
}

// isPlain reports whether the wording is that of a lasting statement and of little else.
func isPlain(s sentence, m mood) bool {
	directs := s.is(absolute | practice | obliges | forbids | habitual | prefers | chooses | contrasts)
	switch {
	case s.is(lasting):
		if s.is(orders) {
			return s.is(standing)
		}
		return directs || s.is(urges|permits|describes|likes|standing) && !s.is(passing)
	case s.is(orders):
		return s.is(chooses) || s.is(habitual) && s.is(absolute|scoped) || s.is(recurs) && s.is(manner)
	case s.is(absolute | prefers | lifts | chooses):
		return true
	case s.is(quotes):
		return false
	case s.is(practice):
		return !s.is(passing) || m.corrects || s.is(scoped)
	case s.is(passing):
		return false
	}
	return isPlainRule(s, m) || isPlainFact(s, m)
}

// isPlainRule needs two signs, where either alone may be for one task.
func isPlainRule(s sentence, m mood) bool {
	directs := s.is(obliges | forbids | urges | contrasts)
	switch {
	case s.is(scoped):
		return directs || s.is(habitual) || m.corrects
	case s.is(recurs):
		return directs && !s.is(singles)
	case s.is(likes):
		return !s.is(singles|leansBack) && (s.is(contrasts) || namesClass(wordsOfText(s.text)))
	case s.is(obliges):
		return s.is(binds) && s.is(general|ours)
	}
	return s.is(forbids) && (s.is(ours|arranged) || s.is(contrasts) && !s.is(singles) && namesChoice(s))
}

// isPlainFact needs a verb of arrangement, or a plainer verb and a sign that it is told to be known.
func isPlainFact(s sentence, m mood) bool {
	switch {
	case m.is(passing) && !m.corrects || s.is(obliges) || len(s.terms) < 2:
		return false
	case s.is(urges) && !m.corrects:
		return false
	case s.is(arranged), s.is(describes) && s.is(informs|scoped):
		return true
	case s.is(describes) && s.is(follows|ours):
		return !s.is(singles) && len(s.terms) >= 4
	}
	return m.corrects && !s.is(urges|singles) && (s.is(describes) && s.is(general|ours|contrasts) || s.is(general) && s.is(contrasts))
}

// namesChoice knows "never use moment", where the name is in no list.
func namesChoice(s sentence) bool {
	return slices.Contains(wordsOfText(s.text), "use")
}
