package browser_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/imback/imback/test/internal/served"
	"github.com/imback/imback/test/sandbox"
)

const crossing = ".imback/memory/wildlife/crossing.md"

func TestANoteIsFoundEditedAndRolledBackByKeyboardAlone(t *testing.T) {
	t.Parallel()
	b := withNotes(t, 200)
	page := open(t, served.Start(t, b))
	page.sees("No task is saved")

	page.keys("gn")
	page.sees("200 notes")
	if rows := evaluate[int](page, `document.querySelectorAll(".row").length`); rows != 60 {
		t.Errorf("the list has %d rows, not one page of 60", rows)
	}
	page.keys("/")
	page.write("zebra")
	page.sees("1 note")
	page.keys(kb.ArrowDown + "\r")
	page.sees("Zebras have right of way")

	page.keys("e")
	page.until(`document.activeElement.matches(".source")`)
	page.keys(kb.End, chromedp.ModifierCtrl)
	page.write("So do pelicans.")
	page.keys("s", chromedp.ModifierCtrl)
	page.sees("Saved.", "right of way. So do pelicans.")
	sandbox.Has(t, b.Imback("cards", "do pelicans and zebras have right of way"), "wildlife/crossing")

	page.keys("gh")
	page.sees("Edit: Mind the crossing")
	page.keys("j\r")
	page.sees("+So do pelicans.")
	page.keys("\t\r")
	page.sees("Rolled back")
	sandbox.Lacks(t, b.Sh("cat "+crossing), "pelicans")

	page.keys("?")
	page.sees("Next item")
	page.shoot("keys")
}

func TestAnEditThatRacesAnotherWriterIsAConflict(t *testing.T) {
	t.Parallel()
	b := withNotes(t, 1)
	page := open(t, served.Start(t, b))
	page.visit("notes/wildlife/crossing?view=edit")
	page.keys(kb.End, chromedp.ModifierCtrl)
	page.write("Mine.")
	b.Sh("echo Theirs. >> " + crossing)

	// The draft keeps the version that it was made to, so a reload hides no conflict.
	page.do(chromedp.Reload())
	page.sees("Your unsaved edit is back")
	page.click("Save")
	page.sees("Not saved", "changed by someone else", "-Theirs.", "+Mine.")
	page.shoot("conflict")
	sandbox.Lacks(t, b.Sh("cat "+crossing), "Mine.")

	page.click("Save mine over theirs")
	page.sees("right of way. Mine.")
	b.Imback("rollback", "wildlife/crossing")
	sandbox.Has(t, b.Sh("cat "+crossing), "Theirs.")
}

func TestMarkupInANoteIsShownAndNotRun(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	b.Write(".imback/memory/odd/a #1 <b>.md", "---\ntitle: <i>Slanted</i>\n---\n<script>document.title = 'ran'</script>\n\n"+
		"An <img src=x onerror=\"document.title = 'ran'\"> and ![a pixel](/icon.svg) and [a link](javascript:document.title='ran').\n")
	page := open(t, served.Start(t, b))
	page.visit("notes")
	page.click("<i>Slanted</i>")
	page.sees("<script>document.title = 'ran'</script>", "<img src=x onerror=", "[image: a pixel]", "a link")
	if made := evaluate[int](page, `document.querySelectorAll("main :is(script, img, i), .prose a").length`); made > 0 {
		t.Errorf("the note made %d elements of its own", made)
	}
}

// BenchmarkNotes times the page in the browser, and gives 10,000 notes as a ratio to 100.
func BenchmarkNotes(b *testing.B) {
	const rounds = 15
	acts := []struct{ name, start, done string }{
		{"open", `location.hash = "#/notes"`, `document.querySelector(".row")`},
		{"search", `const box = document.querySelector("[type=search]"); box.value = "zebra"; box.dispatchEvent(new Event("input"))`, `document.querySelectorAll(".row").length === 1`},
		{"read", `document.querySelector(".row").click()`, `document.querySelector(".prose")`},
	}
	sizes := []int{100, 10_000}
	var pages []tab
	for _, notes := range sizes {
		pages = append(pages, open(b, served.Start(b, withNotes(b, notes))))
	}
	for b.Loop() {
		took := map[string][]time.Duration{}
		for range rounds {
			for i, page := range pages {
				page.visit("inbox")
				for _, act := range acts {
					key := fmt.Sprint(act.name, sizes[i])
					took[key] = append(took[key], page.timeUntilPainted(act.start, act.done))
				}
			}
		}
		for _, act := range acts {
			few, many := median(took[act.name+"100"]), median(took[act.name+"10000"])
			b.ReportMetric(float64(many.Milliseconds()), act.name+"-ms")
			b.ReportMetric(float64(many)/float64(few), act.name+"-ratio")
		}
	}
}

func (p tab) timeUntilPainted(start, done string) time.Duration {
	script := fmt.Sprintf(`(async () => {
		const began = performance.now();
		%s;
		do await new Promise(requestAnimationFrame); while (!(%s));
		return performance.now() - began;
	})()`, start, done)
	ms, err := chromedp.Run(p.ctx, chromedp.Evaluate[float64](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return time.Duration(ms * float64(time.Millisecond))
}

func median(all []time.Duration) time.Duration { return slices.Sorted(slices.Values(all))[len(all)/2] }
