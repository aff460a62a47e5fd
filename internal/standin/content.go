package standin

import (
	"encoding/json"
	"strings"
)

// content is a message's body, which both protocols send as a string or as a list of blocks.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Encrypted carries a Codex subagent's task, which the stand-in wrote in the clear.
	Encrypted string `json:"encrypted_content"`
	// Content is the body of a tool result in the Messages API.
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for _, block := range c {
		if text := block.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (b block) text() string { return b.Text + b.Encrypted + b.Content.text() }
