package workbench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/imback/imback/internal/block"
	"github.com/imback/imback/internal/harness/llm"
	"github.com/imback/imback/internal/harness/talk"
	"github.com/imback/imback/internal/textfile"
)

const (
	maxAttachments = 8
	// maxImage is what every provider takes once it is in base64.
	maxImage    = 3_750_000
	maxTextFile = 200_000
	maxMessage  = 1 << 20
	maxKey      = 128
	maxFileName = 200
)

// message opens a turn.
type message struct {
	Text string `json:"text"`
	// Key is chosen by the sender, and makes sending safe to repeat.
	Key         string       `json:"key"`
	Attachments []attachment `json:"attachments"`
}

type attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

func (m message) input() (talk.Input, error) {
	input := talk.Input{Text: strings.TrimSpace(m.Text), Key: m.Key}
	switch {
	case m.Key == "" || len(m.Key) > maxKey:
		return input, refusef(http.StatusBadRequest, "a message needs a key of at most %d bytes, so that it cannot be sent twice", maxKey)
	case input.Text == "" && len(m.Attachments) == 0:
		return input, refusef(http.StatusBadRequest, "the message is empty")
	case len(input.Text) > maxMessage:
		return input, refusef(http.StatusRequestEntityTooLarge, "a message holds at most 1 MiB; save it in the project, and name the file")
	case len(m.Attachments) > maxAttachments:
		return input, refusef(http.StatusRequestEntityTooLarge, "a message has at most %d attachments", maxAttachments)
	}
	for _, a := range m.Attachments {
		if err := a.addTo(&input); err != nil {
			return input, err
		}
	}
	return input, nil
}

// addTo goes by the content, whatever the name says.
func (a attachment) addTo(input *talk.Input) error {
	const wayOut = "save it in the project, and ask for it to be read"
	name, mediaType := textfile.Clip(textfile.OneLine(a.Name), maxFileName), http.DetectContentType(a.Data)
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType) {
		if len(a.Data) > maxImage {
			return refusef(http.StatusRequestEntityTooLarge, "%s: an image holds at most %.2f MB; scale it down", name, maxImage/1e6)
		}
		input.Images = append(input.Images, llm.Image{MediaType: mediaType, Data: a.Data})
		return nil
	}
	text, err := textfile.Plain(a.Data)
	if err != nil || mediaType == "application/pdf" {
		return refusef(http.StatusUnsupportedMediaType, "%s is neither text nor a PNG, JPEG, GIF or WebP image; %s", name, wayOut)
	} else if len(text) > maxTextFile {
		return refusef(http.StatusRequestEntityTooLarge, "%s: attached text holds at most %d kB; %s", name, maxTextFile/1000, wayOut)
	}
	input.Text = strings.TrimSpace(input.Text + "\n\n" + fenced(name, text))
	return nil
}

// fenced keeps a file's words, and its name, from being learned as the user's own.
func fenced(name, text string) string {
	fence := "```"
	for strings.Contains(text, fence) || strings.Contains(name, fence) {
		fence += fence
	}
	return fmt.Sprintf("%s\n%s\n%s", fence, block.Escape("Attached file: "+name+"\n"+text), fence)
}
