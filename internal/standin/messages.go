package standin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// messagesRequest is the part of an Anthropic Messages request that the stand-in reads.
type messagesRequest struct {
	Model    string     `json:"model"`
	System   content    `json:"system"`
	Tools    []struct{} `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

func (m *Model) answerMessages(header http.Header, body []byte) ([]event, error) {
	var request messagesRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, fmt.Errorf("decode the Messages request: %w", err)
	}
	kind := request.kind(header)
	reply := m.next(Request{Kind: kind, Body: body, passages: request.passages()})
	if kind.compacts() {
		reply.text = "<summary>" + reply.text + "</summary>"
	}

	stream := startMessage(request.Model, reply.inputTokens())
	if reply.text != "" || reply.action == nil {
		stream.addText(reply.text)
	}
	if reply.action == nil {
		return stream.end("end_turn"), nil
	}
	callID := newID("toolu")
	if err := stream.addCall(callID, reply.action.messagesCall(m.script.Dir)); err != nil {
		return nil, err
	}
	m.cueUser(reply, callID)
	return stream.end("tool_use"), nil
}

func (r messagesRequest) kind(header http.Header) Kind {
	compaction := r.asksForSummary()
	if !compaction && len(r.Tools) == 0 {
		return Side
	}
	return kindOf(header.Get("X-Claude-Code-Agent-Id") != "", compaction)
}

// asksForSummary goes by Claude Code's wording, so check it first when a new version misbehaves.
func (r messagesRequest) asksForSummary() bool {
	var newest string
	for _, message := range r.Messages {
		if message.Role == "user" {
			newest = strings.ToLower(last(message.Content).Text)
		}
	}
	return strings.Contains(newest, "do not call any tools") && strings.Contains(newest, "<summary>")
}

func (r messagesRequest) passages() []passage {
	passages := []passage{{text: r.System.text()}}
	for _, message := range r.Messages {
		for _, block := range message.Content {
			passages = append(passages, passage{text: block.text(), toolResult: block.Type == "tool_result"})
		}
	}
	return passages
}

type messagesEvent struct {
	Type    string        `json:"type"`
	Index   *int          `json:"index,omitempty"`
	Message messageHead   `json:"message,omitzero"`
	Block   blockHead     `json:"content_block,omitzero"`
	Delta   messagesDelta `json:"delta,omitzero"`
	Usage   messagesUsage `json:"usage,omitzero"`
}

func (e messagesEvent) name() string { return e.Type }

type messageHead struct {
	ID      string        `json:"id"`
	Type    string        `json:"type"`
	Role    string        `json:"role"`
	Model   string        `json:"model"`
	Content []blockHead   `json:"content"`
	Usage   messagesUsage `json:"usage"`
}

type blockHead struct {
	Type  string    `json:"type"`
	Text  *string   `json:"text,omitempty"`
	ID    string    `json:"id,omitempty"`
	Name  string    `json:"name,omitempty"`
	Input *struct{} `json:"input,omitempty"`
}

type messagesDelta struct {
	Type       string  `json:"type,omitempty"`
	Text       *string `json:"text,omitempty"`
	JSON       string  `json:"partial_json,omitempty"`
	StopReason string  `json:"stop_reason,omitempty"`
}

type messagesUsage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// messageStream collects the events of one assistant message.
type messageStream struct {
	events []event
	blocks int
	usage  messagesUsage
}

func startMessage(model string, inputTokens int) *messageStream {
	usage := messagesUsage{Input: inputTokens, Output: 1}
	head := messageHead{ID: newID("msg"), Type: "message", Role: "assistant", Model: model, Content: []blockHead{}, Usage: usage}
	return &messageStream{usage: usage, events: []event{messagesEvent{Type: "message_start", Message: head}}}
}

func (s *messageStream) addText(text string) {
	s.addBlock(blockHead{Type: "text", Text: new("")}, messagesDelta{Type: "text_delta", Text: &text})
}

func (s *messageStream) addCall(id string, call toolCall) error {
	input, err := call.inputJSON()
	if err != nil {
		return err
	}
	s.addBlock(blockHead{Type: "tool_use", ID: id, Name: call.name, Input: &struct{}{}},
		messagesDelta{Type: "input_json_delta", JSON: input})
	return nil
}

func (s *messageStream) addBlock(head blockHead, delta messagesDelta) {
	index := new(s.blocks)
	s.blocks++
	s.events = append(s.events,
		messagesEvent{Type: "content_block_start", Index: index, Block: head},
		messagesEvent{Type: "content_block_delta", Index: index, Delta: delta},
		messagesEvent{Type: "content_block_stop", Index: index})
}

func (s *messageStream) end(stopReason string) []event {
	return append(s.events,
		messagesEvent{Type: "message_delta", Delta: messagesDelta{StopReason: stopReason}, Usage: s.usage},
		messagesEvent{Type: "message_stop"})
}
