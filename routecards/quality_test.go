package routecards_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/imback/imback/routecards"
)

// TestRetrievalQuality prints, with -v, the figures in docs/cards.md.
func TestRetrievalQuality(t *testing.T) {
	shared := func(name string) func(testing.TB) dataset {
		return func(t testing.TB) dataset { return sharedSet(t, name) }
	}
	copied := func(t testing.TB) dataset {
		set := sharedSet(t, "engineering")
		return dataset{notes: padded(set.notes, 10_000), queries: set.queries}
	}
	inLongPrompts := func(t testing.TB) dataset { return buried(sharedSet(t, "engineering")) }
	remembered := func(testing.TB) dataset { return rememberedSet() }
	trials := []struct {
		name string
		load func(testing.TB) dataset
		// vaultSize, if set, cuts the set's notes into vaults of that many.
		vaultSize int
		floors    floors
	}{
		{"toole", shared("toole"), 0, floors{hit: 50, silence: 90}},
		{"tldr", shared("tldr"), 0, floors{hit: 60, silence: 90}},
		{"engineering", shared("engineering"), 0, floors{hit: 80, silence: 85, "cjk": 70, "long": 70}},
		{"engineering-in-20s", shared("engineering"), 20, floors{hit: 80, silence: 85}},
		{"engineering-in-3s", shared("engineering"), 3, floors{hit: 80, silence: 95}},
		{"engineering-copied", copied, 0, floors{hit: 75, silence: 85}},
		{"engineering-buried", inLongPrompts, 0, floors{hit: 65, silence: 70}},
		{"remembered", remembered, 0, floors{hit: 90, silence: 90}},
		{"remembered-in-3s", remembered, 3, floors{hit: 90, silence: 95}},
		{"remembered-in-1s", remembered, 1, floors{hit: 90, silence: 95}},
	}
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) {
			results := evaluate(t, trial.load(t), trial.vaultSize)
			t.Log(results)
			for row, floor := range trial.floors {
				if got := results.all[row].percent(); got < floor {
					t.Errorf("%s is %.1f%%, under its floor of %.0f%%", row, got, floor)
				}
			}
		})
	}
}

// The rows of a table, beside one for each kind of query.
const (
	hit     = "hit@3"
	silence = "silence"
)

type floors map[string]float64

type tally struct{ right, total int }

func (t tally) percent() float64 { return 100 * float64(t.right) / float64(max(t.total, 1)) }

type table map[string]tally

func (t table) add(row string, right bool) {
	count := t[row]
	if count.total++; right {
		count.right++
	}
	t[row] = count
}

type results struct {
	all, heldOut table
	// kinds maps each kind of query to the row that sums it.
	kinds           map[string]string
	cards, answered int
}

func evaluate(t *testing.T, set dataset, vaultSize int) results {
	r := results{all: table{}, heldOut: table{}, kinds: map[string]string{}}
	if vaultSize == 0 {
		vaultSize = len(set.notes)
	}
	shuffled := slices.Clone(set.notes)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for part := range slices.Chunk(shuffled, vaultSize) {
		index := open(t, project(t, files(part)))
		for _, q := range set.queries {
			if len(q.Expect) == 0 || slices.ContainsFunc(part, func(n setNote) bool { return slices.Contains(q.Expect, n.ID) }) {
				r.add(q, must(index.Search(q.Query)))
			}
		}
	}
	return r
}

func (r *results) add(q setQuery, cards []routecards.Card) {
	sum, right := silence, len(cards) == 0
	if len(q.Expect) > 0 {
		sum = hit
		right = slices.ContainsFunc(cards, func(c routecards.Card) bool {
			original, _, _ := strings.Cut(path.Base(string(c.ID)), "-copy-")
			return slices.Contains(q.Expect, original)
		})
	}
	r.kinds[q.Kind] = sum
	for _, row := range []string{sum, q.Kind} {
		if r.all.add(row, right); q.heldOut {
			r.heldOut.add(row, right)
		}
	}
	if len(cards) > 0 {
		r.cards += len(cards)
		r.answered++
	}
}

func (r results) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%.1f cards in an answer\n%-14s %7s %6s %9s\n", float64(r.cards)/float64(r.answered), "", "queries", "all", "held out")
	line := func(label, row string) {
		fmt.Fprintf(&out, "%-14s %7d %6.1f", label, r.all[row].total, r.all[row].percent())
		if r.heldOut[row].total > 0 {
			fmt.Fprintf(&out, " %9.1f", r.heldOut[row].percent())
		}
		out.WriteByte('\n')
	}
	for _, sum := range []string{hit, silence} {
		line(sum, sum)
		for _, kind := range slices.Sorted(maps.Keys(r.kinds)) {
			if r.kinds[kind] == sum {
				line("  "+kind, kind)
			}
		}
	}
	return out.String()
}

// buried hides each query among twelve that should get no card, as a request
// is hidden in a long prompt.
func buried(set dataset) dataset {
	random := rand.New(rand.NewPCG(2, 2))
	noise := map[bool][]string{}
	for _, q := range set.queries {
		if len(q.Expect) == 0 {
			noise[q.heldOut] = append(noise[q.heldOut], q.Query)
		}
	}
	long := dataset{notes: set.notes}
	for _, q := range set.queries {
		var sentences []string
		for _, i := range random.Perm(len(noise[q.heldOut]))[:12] {
			sentences = append(sentences, noise[q.heldOut][i])
		}
		q.Query = strings.Join(slices.Insert(sentences, random.IntN(len(sentences)), q.Query), ". ")
		long.queries = append(long.queries, q)
	}
	return long
}
