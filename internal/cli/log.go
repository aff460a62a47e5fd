package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/imback/imback/internal/hooklog"
	"github.com/imback/imback/vault"
)

type logResult struct {
	Lines []logLine `json:"lines"`
}

type logLine struct {
	Time      time.Time    `json:"time"`
	Kind      hooklog.Kind `json:"kind"`
	Client    string       `json:"client"`
	Session   string       `json:"session"`
	Event     string       `json:"event,omitempty"`
	Rule      string       `json:"rule"`
	Outcome   string       `json:"outcome,omitempty"`
	Detail    string       `json:"detail,omitempty"`
	LatencyMS float64      `json:"latency_ms"`
	Bytes     int          `json:"bytes,omitempty"`
}

func (a *app) logCommand() *cobra.Command {
	var filter hooklog.Filter
	var since string
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "Show decisions, tool failures, memory writes and injections",
		Long:    "Show the evidence, oldest first. Every run of a hook or an MCP tool is logged too, under\nthe kinds hook and tool.",
		Example: "  imback log\n  imback log --kind decision --client codex --since 2d --json",
		Args:    cobra.NoArgs,
		RunE: a.inVault(func(_ context.Context, v *vault.Vault, _ []string) (err error) {
			if since != "" {
				filter.Since, err = parseSince(since, time.Now())
			}
			if err = cmp.Or(err, filter.Validate()); err != nil {
				return usageError{err}
			}
			result := logResult{Lines: []logLine{}}
			for _, l := range filter.Apply(hooklog.Read(v.Dir)) {
				result.Lines = append(result.Lines, logLine{
					l.Time, l.Kind, l.Client, l.Session, l.Event, l.Rule, l.Outcome, l.Detail, float64(l.Latency.Microseconds()) / 1000, l.Added,
				})
			}
			return report(a, result, func() { a.printLog(result.Lines) })
		}),
	}
	cmd.Flags().StringSliceVar(&filter.Kinds, "kind", nil, "only this `KIND`: decision, failure, write, injection, hook or tool (repeats)")
	cmd.Flags().StringVar(&filter.Session, "session", "", "only the session whose id begins with `ID`")
	cmd.Flags().StringVar(&filter.Client, "client", "", "only this `CLIENT`")
	cmd.Flags().StringVar(&filter.Rule, "rule", "", "only this `RULE`, block or kind of change")
	cmd.Flags().StringVar(&since, "since", "", "back to `WHEN`: a date, or an age such as 12h or 7d")
	cmd.Flags().IntVar(&filter.Limit, "limit", 100, "the newest `N` lines")
	return cmd
}

func (a *app) printLog(lines []logLine) {
	if len(lines) == 0 {
		a.say("Nothing is logged that fits.")
		return
	}
	rows := [][]string{{"WHEN", "KIND", "CLIENT", "SESSION", "RULE", "MS", "WHAT"}}
	for _, l := range lines {
		what := slices.DeleteFunc([]string{cmp.Or(l.Outcome, l.Event), l.Detail}, func(part string) bool { return part == "" })
		rows = append(rows, []string{
			l.Time.Local().Format(time.DateTime), string(l.Kind), l.Client, cmp.Or(l.Session[:min(len(l.Session), 8)], "-"),
			cmp.Or(l.Rule, "-"), fmt.Sprintf("%.1f", l.LatencyMS), cell(strings.Join(what, ": "), 100),
		})
	}
	a.table(rows)
}
