package filetools

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// pattern is a regular expression with a quick test in front, since regexp is
// slow on text that does not match, which is nearly all of it.
type pattern struct {
	*regexp.Regexp
	// Every match holds one of the needles, if there are any.
	needles []string
	// folded needles are in lower case, and are for text that is too.
	folded bool
}

func compilePattern(expression string, ignoreCase bool) (*pattern, error) {
	if ignoreCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, fmt.Errorf(`%w; put \ before a literal ( [ { . * + or ?, and use no lookaround or backreference`, err)
	}
	p := &pattern{Regexp: compiled}
	tree, _ := syntax.Parse(expression, syntax.Perl) // it has just compiled
	if p.needles = p.required(tree); p.folded {
		for i, needle := range p.needles {
			p.needles[i] = strings.ToLower(needle)
		}
	}
	return p, nil
}

// required returns texts of which every match holds one, or none if it cannot tell.
func (p *pattern) required(re *syntax.Regexp) (needles []string) {
	switch re.Op {
	case syntax.OpLiteral:
		p.folded = p.folded || re.Flags&syntax.FoldCase != 0
		// Beyond ASCII, lower case is not the same as folding.
		if literal := string(re.Rune); utf8.RuneCountInString(literal) == len(literal) || re.Flags&syntax.FoldCase == 0 {
			return []string{literal}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return p.required(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if others := p.required(part); shortest(others) > shortest(needles) {
				needles = others
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			others := p.required(choice)
			if others == nil {
				return nil
			}
			needles = append(needles, others...)
		}
	}
	return needles
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

// mayMatch is false only for text in which the pattern has no match.
func (p *pattern) mayMatch(text string) bool {
	if p.needles == nil {
		return true
	}
	if p.folded {
		text = strings.ToLower(text)
	}
	return slices.ContainsFunc(p.needles, func(needle string) bool { return strings.Contains(text, needle) })
}

func (p *pattern) matches(line string) bool { return p.mayMatch(line) && p.MatchString(line) }
