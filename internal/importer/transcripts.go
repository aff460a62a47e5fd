package importer

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/imback/imback/internal/hermes"
	"github.com/imback/imback/internal/pastsessions"
	"github.com/imback/imback/internal/safefile"
	"github.com/imback/imback/internal/transcript"
)

const (
	// batchSize is how many transcripts make one transaction: the most that a kill can cost.
	batchSize = 20
	// maxOpening is how far into a transcript its starter is looked for.
	maxOpening = 8 << 20
)

// readTranscripts goes from the oldest, so that the later of two opposite words stands.
func (j *job) readTranscripts(ctx context.Context, summary *Summary) error {
	found, err := pastsessions.Find(j.project, j.Getenv)
	j.problem(err)
	var paths []string
	for _, t := range slices.Backward(found) {
		// Hermes would refuse a whole batch for one such file.
		if err := transcript.Check(t.Path); err != nil {
			j.problem(err)
		} else if startedByAgent(t) {
			summary.ByAgents++
		} else {
			paths = append(paths, t.Path)
		}
	}
	for batch := range slices.Chunk(paths, batchSize) {
		if ctx.Err() != nil {
			break
		}
		// Hermes may also read the older files of a rewound session.
		end := summary.Files + len(batch)
		result, err := hermes.Run(ctx, j.target, hermes.Options{Transcripts: batch, Backfill: true, Progress: func() {
			if summary.Files < end && ctx.Err() == nil {
				summary.Files++
				j.progress(Transcripts, summary.Files, len(paths))
			}
		}})
		if j.add(result); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// startedByAgent reports whether the file says that its prompts are not a
// person's. A bare `claude -p` or `codex exec` does not say who ran it.
func startedByAgent(t pastsessions.Transcript) bool {
	f, _, err := safefile.Open(t.Path)
	if err != nil {
		return false // Hermes names it
	}
	defer f.Close()
	lines := bufio.NewScanner(io.LimitReader(f, maxOpening))
	lines.Buffer(nil, maxOpening)
	for lines.Scan() {
		switch row := gjson.ParseBytes(lines.Bytes()); row.Get("type").Str {
		case "session_meta":
			thread := row.Get("payload.thread_source").Str
			return row.Get("payload.source").Str == "mcp" || thread != "" && thread != "user"
		case "user":
			isTeammate := row.Get("teamName").Str != "" && row.Get("agentName").Str != ""
			return isTeammate || row.Get("entrypoint").Str == "mcp"
		}
	}
	return false
}
