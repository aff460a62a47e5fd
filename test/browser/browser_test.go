// Package browser_test uses the workbench in real Chromium, against the real
// server and the stand-in model. One browser serves all the tests.
package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/imback/imback/test/internal/served"
	"github.com/imback/imback/test/sandbox"
)

const patience = time.Minute

var (
	// browser is started by the first test that needs it, and ends with the process.
	browser     = sync.OnceValues(startBrowser)
	stopBrowser = func() {}
)

func TestMain(m *testing.M) { sandbox.MainThen(m, func() { stopBrowser() }) }

func findChromium() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func startBrowser() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium()), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Each window would otherwise start processes for an address bar that no one sees.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess"),
		// No name is looked up, so the browser reaches nothing but the test's own server.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// A headless browser has no mouse unless it is told so.
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"),
		// Frames are drawn in software, so an animation is dear, and so is a process for each page that was left.
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("process-per-site", true), chromedp.Flag("disable-back-forward-cache", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	stopBrowser = func() { stop(); release() }
	return ctx, chromedp.Do(ctx)
}

// tab fails its test on anything that it cannot do, and on any exception or breach of the content policy.
type tab struct {
	t   testing.TB
	ctx context.Context
}

// idle holds the windows that tests have finished with, since a new one costs more than most tests do.
var idle = make(chan context.Context, 64)

func takeWindow() (context.Context, error) {
	select {
	case window := <-idle:
		return window, nil
	default:
	}
	shared, err := browser()
	if err != nil {
		return nil, err
	}
	window, _ := chromedp.NewContext(shared, chromedp.WithNewBrowserContext()) // it ends with the browser
	return window, chromedp.Do(window)
}

// open follows the link that the server printed, with empty storage.
func open(t testing.TB, s *served.Server) tab {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the browser")
	}
	if findChromium() == "" && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	window, err := takeWindow()
	if err != nil {
		t.Fatal(err)
	}
	ctx, leave := context.WithCancel(window)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			isError := message.Type == chromedp.ConsoleException || message.Type == "error"
			// The pages show a refused request themselves.
			if err == nil && isError && !strings.HasPrefix(message.Text, "Failed to load resource") {
				t.Errorf("the console says: %v", message)
			}
		}
	})
	page := tab{t, ctx}
	t.Cleanup(func() {
		defer listening.Wait()
		defer leave()
		page.do(chromedp.Evaluate[chromedp.Void]("localStorage.clear(); sessionStorage.clear()"), chromedp.Navigate("about:blank"))
		idle <- window
	})
	page.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(s.Link))
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p tab, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (p tab) text() string { return evaluate[string](p, "document.body.innerText") }

// until waits for an expression to hold, across a reload too.
func (p tab) until(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(40 * time.Millisecond) {
		if holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); holds {
			return
		} else if time.Now().After(deadline) {
			p.shoot("failure")
			p.t.Fatalf("never held: %s\nThe page says:\n%.3000s", expression, p.text())
		}
	}
}

// sees waits for each text to be on the page. Style may change its case.
func (p tab) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(fmt.Sprintf("document.body.innerText.toLowerCase().includes(%s)", quote(strings.ToLower(text))))
	}
}

func (p tab) lacks(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("!document.body.innerText.includes(%s)", quote(text)))
}

// click presses the mouse on the first visible control whose name begins with label.
func (p tab) click(label string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`(() => {
		const control = [...document.querySelectorAll("a, button, summary, label")]
			.find((each) => each.checkVisibility() && (each.ariaLabel ?? each.innerText).trim().startsWith(%s));
		control?.scrollIntoView({ block: "nearest", inline: "nearest" });
		const box = control?.getBoundingClientRect();
		return (window.target = box && [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2]);
	})()`, quote(label)))
	at := evaluate[[2]float64](p, "window.target")
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// keys presses each key as a keyboard does, where a handler may keep its character from being typed.
func (p tab) keys(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	for _, r := range keys {
		key := kb.Keys[r]
		event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
		for _, modifier := range modifiers {
			event.Modifiers |= int64(modifier)
		}
		if len(modifiers) == 0 {
			event.Text = key.Text
		}
		if _, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, event); err != nil {
			p.t.Fatal(err)
		}
	}
}

// write waits for a field to take the focus and types into it. A final "\r" is the Enter key.
func (p tab) write(text string) {
	p.t.Helper()
	p.until(`document.activeElement.matches("textarea, input")`)
	words, enter := strings.CutSuffix(text, "\r")
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: words}); err != nil {
		p.t.Fatal(err)
	}
	if enter {
		p.keys("\r")
	}
}

// visit goes to a route, and waits until nothing is loading.
func (p tab) visit(route string) {
	p.t.Helper()
	p.until(`document.querySelector("main > *")`)
	p.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`new Promise((done) => { location.hash = %s; setTimeout(done) })`, quote("#/"+route)), chromedp.EvalAwaitPromise))
	p.settle()
}

func (p tab) settle() {
	p.t.Helper()
	p.until(`!document.querySelector("[aria-busy=true]")`)
}

// shoot keeps a screenshot in the folder that IMBACK_SHOTS names, if it names one.
func (p tab) shoot(name string) {
	p.t.Helper()
	dir := os.Getenv("IMBACK_SHOTS")
	if dir == "" {
		return
	}
	time.Sleep(300 * time.Millisecond) // for what fades in
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644)
	}
	if err != nil {
		p.t.Error(err)
	}
}
