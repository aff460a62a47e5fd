package routecards

import (
	"errors"

	"github.com/imback/imback/routecards/internal/indexfile"
	"github.com/imback/imback/vault"
)

// Pin is a pinned note, as the hot layer carries it.
type Pin struct {
	ID vault.NoteID `json:"id"`
	// Text is what to follow: one line of at most 256 characters, which ends
	// in "…" if the note goes on.
	Text string `json:"text"`
	// Path is the absolute path of the note's file.
	Path     string `json:"path"`
	Personal bool   `json:"personal,omitempty"`
}

// Pins returns the hot layer: the first 48 pinned notes, by vault and then by
// path. leftOut counts those that found no room.
func (x *Index) Pins() (pins []Pin, leftOut int, err error) {
	for _, s := range x.shelves() {
		err = errors.Join(err, s.File.Guard(func() error {
			for i := range s.File.Pins() {
				if len(pins) == indexfile.MaxPins {
					leftOut += s.File.Pins() - i
					break
				}
				entry, err := s.File.Pin(i)
				if err != nil {
					return err
				}
				if s.Holds(entry.File) {
					pins = append(pins, Pin{ID: entry.File.ID(), Text: entry.Pin, Path: s.Vault.Path(entry.File), Personal: s.Personal()})
				}
			}
			return nil
		}))
	}
	return pins, leftOut, err
}
