package rules

import (
	"slices"
	"strings"
)

// These read the few English shapes that no list of phrases can hold. Each
// takes the words of a sentence, which begin with an edge.

func wordAt(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return edge
	}
	return words[i]
}

func isOneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }

func isPlural(word string) bool {
	return len(word) > 2 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !stopWords()[word]
}

// saysAlwaysOrNever finds the adverb in an order, and not in "it always fails".
func saysAlwaysOrNever(words []string) bool {
	for i, word := range words {
		if word != "always" && word != "never" {
			continue
		}
		before, next := wordAt(words, i-1), wordAt(words, i+1)
		opens := isOneOf(before, edge, "repo", "project", "codebase", "here") || before == "to" && isOneOf(wordAt(words, i-2), "you", "sure", "remember")
		if opens && (verbs()[next] || programs()[next]) {
			return true
		}
	}
	return false
}

// isAlwaysDone knows "generated code is never committed" from "the file is never closed".
func isAlwaysDone(words []string) bool {
	for i := 2; i <= 4 && isContent(wordAt(words, i-1)); i++ {
		if isOneOf(wordAt(words, i), "is", "are") && isOneOf(wordAt(words, i+1), "always", "never") {
			done := wordAt(words, i+2)
			return strings.HasSuffix(done, "ed") && slices.ContainsFunc([]string{"e", ""}, func(ending string) bool { return habitVerbs()[string(stem(done))+ending] })
		}
	}
	return false
}

// tellsPractice finds "we use", "we never mock" and "we don't squash".
func tellsPractice(words []string) bool {
	for i, word := range words {
		if word != "we" || isOneOf(wordAt(words, i-1), "if", "when", "until", "before", "after", "once", "that", "do", "should", "can", "could", "where", "time") {
			continue
		}
		// "The imports we don't use" only says which imports.
		if before := wordAt(words, i-1); isPlural(before) && pointers()[wordAt(words, i-2)] && !isOneOf(wordAt(words, i-3), "in", "for", "on") {
			continue
		}
		next := i + 1
		for isOneOf(wordAt(words, next), "always", "never", "dont", "only", "not", "all", "generally", "usually", "just") || wordAt(words, next) == "do" && wordAt(words, next+1) == "not" {
			next++
		}
		if habitVerbs()[wordAt(words, next)] && !strings.HasSuffix(wordAt(words, next+1), "ing") && wordAt(words, next+1) != "into" {
			return true
		}
	}
	return false
}

// opensWithClass knows "every endpoint" and "customer emails" from "the button".
func opensWithClass(words []string) bool {
	first := wordAt(words, 1)
	if isOneOf(first, "all", "every", "any", "each", "anything", "everything", "nothing", "new", "所有", "任何", "每") {
		return !pointers()[wordAt(words, 2)]
	}
	if pointers()[first] || stopWords()[first] {
		return false
	}
	for i := 1; i <= 3 && isContent(wordAt(words, i)); i++ {
		if isPlural(words[i]) && !isOneOf(words[i], "users", "needs", "heres") && (!isContent(wordAt(words, i+1)) || verbs()[words[i+1]]) {
			return true
		}
	}
	return false
}

// opensWithOrder knows a verb from its list, or by the article after it.
func opensWithOrder(words []string) bool {
	first, second := wordAt(words, 1), wordAt(words, 2)
	// "Release branches are cut on Monday" opens with a noun.
	for i := 2; i <= 6 && (isContent(wordAt(words, i-1)) || i > 2 && isOneOf(wordAt(words, i-1), "to", "in", "on")); i++ {
		if isOneOf(wordAt(words, i), "is", "are", "must", "should", "go", "goes", "live", "lives", "need", "needs", "has", "have", "runs", "uses", "belong", "start", "happen", "come", "comes") {
			return false
		}
	}
	if isOneOf(first, "prefer", "avoid") || first == "do" && second == "not" || first == "stop" && strings.HasSuffix(second, "ing") || first == "make" && second == "sure" {
		return false
	}
	if verbs()[first] {
		return true
	}
	isArticle := isOneOf(second, "the", "a", "an", "all", "this", "my", "each", "every")
	return isArticle && isContent(first) && !tradeTerms().has(termOf(first)) || verbs()[strings.TrimSuffix(first, "s")] && !tradeTerms().has(termOf(first))
}

// holdsOrder finds a verb at the start of a clause, or after a phrase that was blanked out.
func holdsOrder(words []string) bool {
	for i, word := range words {
		if (word == edge || word == "~") && verbs()[wordAt(words, i+1)] && opensWithOrder(words[i:]) {
			return true
		}
	}
	return false
}

// ordersHabit knows "name branches after tickets" from "name the branch".
func ordersHabit(words []string) bool {
	first, object := wordAt(words, 1), wordAt(words, 2)
	if !styleVerbs()[first] {
		return false
	}
	if object == "your" || first == "keep" && object == "it" {
		return true
	}
	if object == edge || pointers()[object] || slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "this", "that", "these", "it") }) {
		return false
	}
	// "Write tests for the parser" is about one parser.
	return isOneOf(first, "use", "keep", "answer", "reply", "respond", "talk", "speak", "be", "ask") ||
		(isPlural(object) || isPlural(wordAt(words, 3))) && !slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, "for", "to", "a") })
}

// isPresentTense finds a verb such as "is" or "lags" after a subject, and none in the past.
func isPresentTense(words []string) (present bool) {
	for i, word := range words {
		before := wordAt(words, i-1)
		switch {
		case isOneOf(word, "is", "are"):
			if strings.HasSuffix(wordAt(words, i+1), "ing") {
				return false
			}
			present = true
		case isOneOf(word, "this", "these") && i < 3, isOneOf(word, "i", "had", "did", "went", "got"):
			return false
		case isPlural(before) && habitVerbs()[word]:
			present = true
		case isContent(before) && isPlural(word) && (verbs()[strings.TrimSuffix(word, "s")] && wordAt(words, i+1) != edge || i <= 4 && words[1] == "the" && isContent(wordAt(words, i+1))):
			present = true
		}
	}
	return present
}

// namesClass knows "small commits" from "the commits".
func namesClass(words []string) bool {
	for i, word := range words {
		if isPlural(word) && !slices.Contains(words[max(0, i-3):i], "the") {
			return true
		}
	}
	return false
}

// bansThing knows "no emojis in commits".
func bansThing(words []string) bool {
	return wordAt(words, 1) == "no" && isContent(wordAt(words, 2)) && !isOneOf(wordAt(words, 2), "other", "luck")
}

// choosesByName knows "use pnpm, not npm" from "use the other one, not that".
func choosesByName(words []string) bool {
	if wordAt(words, 1) != "use" || !isContent(wordAt(words, 2)) || isNumber(term(words[2])) {
		return false
	}
	for i, word := range words {
		if word == "not" || word == "never" {
			return isContent(wordAt(words, i+1)) && !isNumber(term(words[i+1]))
		}
		if pointers()[word] || isNumber(term(word)) {
			return false
		}
	}
	return false
}
