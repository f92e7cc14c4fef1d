package calibrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	version        = 2       // of the profile format
	maxProfileSize = 4 << 20 // bytes; leaves room for prompts with worked examples
)

// A Profile is a fitted calibration. It holds only for votes made with the
// models and settings that it records. Its methods are safe for concurrent use.
type Profile struct {
	// Version is that of the file format. [Fit] sets it.
	Version int `json:"version"`

	// Models are the voters, in order.
	Models []Source `json:"models,omitempty"`
	// Reflector is nil when the first voter reflects.
	Reflector *Source `json:"reflector,omitempty"`
	// Template is the text that made a question of each row, if any.
	Template string `json:"template,omitempty"`
	// Systems are the system messages that the questions brought with them, if
	// they were conversations; "" stands for those that brought none.
	Systems []string `json:"systems,omitempty"`
	// History says that some of the questions came after earlier turns.
	History bool `json:"history,omitempty"`
	// Voted says that the method direct had no probabilities for any of the questions.
	Voted bool `json:"voted,omitempty"`
	// Compared lists the ways in which the votes compared their replies: "value",
	// "fields" or "words". The profile holds for no other. If it is nil, that was not
	// recorded, and the profile holds for all.
	Compared []string `json:"compared,omitempty"`
	// Settings are the solver's: a JSON object that package mirror reads and writes.
	Settings json.RawMessage `json:"settings,omitempty"`

	// Labels is the number of questions that the profile was fitted on.
	Labels int `json:"labels"`
	Map    Map `json:"map"`
	// Guarantee is nil when no limit on the error was asked for.
	Guarantee *Guarantee `json:"guarantee,omitempty"`
}

// A Source identifies a model.
type Source struct {
	Name string `json:"name"`
	// Weights is the SHA-256 of a local model's weights.
	Weights string `json:"weights,omitempty"`
}

// A Guarantee says that at most MaxError of the answers whose uncalibrated
// confidence is Threshold or more are wrong, on questions drawn like the
// labelled ones. The chance that the labels led to a threshold for which this
// is false is at most Delta.
type Guarantee struct {
	MaxError float64 `json:"max_error"`
	Delta    float64 `json:"delta"`
	// Certified is false when no threshold could be shown to keep the promise.
	// The profile then abstains on everything.
	Certified bool    `json:"certified"`
	Threshold float64 `json:"threshold,omitempty"`
	// Answered is the share of the labelled questions that reach Threshold.
	Answered float64 `json:"answered"`
}

// Apply takes the uncalibrated confidence of a vote, (c₁+1)/(n+2), and returns
// the chance that its answer is right and whether to abstain. A confidence of
// 0 means that there is no answer: its chance is 0, and it is abstained on.
func (p *Profile) Apply(confidence float64) (chance float64, abstain bool) {
	if !(confidence > 0) {
		return 0, true
	}
	if g := p.Guarantee; g != nil {
		abstain = !g.Certified || confidence < g.Threshold
	}
	return p.Map.at(confidence), abstain
}

// ReadProfile reads what [Profile.Write] wrote. It refuses a profile that is
// damaged, larger than 4 MiB, or in a newer format.
func ReadProfile(r io.Reader) (*Profile, error) {
	const cure = "name a file that mirror calibrate wrote"
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxProfileSize+1))
	if err != nil {
		return nil, fmt.Errorf("reading the profile: %w", err)
	}
	if len(data) > maxProfileSize {
		return nil, fmt.Errorf("not a profile: it is larger than %d MiB; %s", maxProfileSize>>20, cure)
	}

	// The version is read alone, since a newer profile may have any shape.
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, damaged(err)
	}
	switch {
	case head.Version < 1:
		return nil, errors.New(`not a profile: it has no "version"; ` + cure)
	case head.Version > version:
		return nil, fmt.Errorf("the profile has version %d, and this mirror reads up to %d; "+
			"upgrade mirror, or run mirror calibrate again", head.Version, version)
	}

	var p Profile
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, damaged(err)
	}
	if err := p.check(); err != nil {
		return nil, damaged(err)
	}
	return &p, nil
}

// UnmarshalJSON implements [json.Unmarshaler]. It brings a profile of an older
// version up to date.
func (p *Profile) UnmarshalJSON(data []byte) error {
	type plain Profile
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields() // a misspelt "guarantee", if it were skipped, would answer everything
	if err := dec.Decode((*plain)(p)); err != nil {
		return err
	}
	if p.Version == 1 {
		return p.migrateFrom1()
	}
	return nil
}

// migrateFrom1 writes out what version 1 left unsaid. Votes were not restated unless
// its settings say so, and compared one value from each reply unless they say "auto".
func (p *Profile) migrateFrom1() error {
	p.Version = 2
	var settings map[string]json.RawMessage
	_ = json.Unmarshal(p.Settings, &settings) // check refuses what is no object
	if settings == nil {
		return nil
	}
	if settings["restate"] == nil {
		settings["restate"] = json.RawMessage(`"never"`)
	}
	if string(settings["compare"]) != `"auto"` {
		p.Compared = []string{"value"}
	}
	delete(settings, "compare")

	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(settings)
	p.Settings = bytes.TrimSpace(buf.Bytes())
	return err
}

func damaged(cause error) error {
	if e, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok {
		cause = fmt.Errorf("%q cannot be a JSON %s", e.Field, e.Value)
		if e.Field == "" {
			cause = errors.New("it is not a JSON object")
		}
	}
	return fmt.Errorf("the profile is damaged (%w); run mirror calibrate again", cause)
}

// Write writes the profile as indented JSON, with numbers that read back
// exactly. It writes nothing that [ReadProfile] would refuse.
func (p *Profile) Write(w io.Writer) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := p.check()
	if err == nil {
		err = enc.Encode(p)
	}
	if err != nil {
		return fmt.Errorf("invalid profile: %w", err)
	}
	if buf.Len() > maxProfileSize {
		return fmt.Errorf("the profile would be larger than %d MiB; shorten the prompts", maxProfileSize>>20)
	}
	_, err = buf.WriteTo(w)
	return err
}

func (p *Profile) check() error {
	switch {
	case p.Version != version:
		return fmt.Errorf(`"version" must be %d`, version)
	case p.Labels < 0:
		return errors.New(`"labels" is negative`)
	case len(p.Settings) > 0 && !bytes.HasPrefix(bytes.TrimSpace(p.Settings), []byte("{")):
		return errors.New(`"settings" is not an object`)
	case p.Reflector != nil && p.Reflector.Name == "":
		return errors.New("the reflector has no name")
	}
	for i, m := range p.Models {
		if m.Name == "" {
			return fmt.Errorf("model %d has no name", i+1)
		}
	}
	if err := p.Map.check(); err != nil {
		return err
	}
	switch g := p.Guarantee; {
	case g == nil:
	case !inside(g.MaxError):
		return errors.New(`"max_error" must lie between 0 and 1`)
	case !inside(g.Delta):
		return errors.New(`"delta" must lie between 0 and 1`)
	case !isShare(g.Answered):
		return errors.New(`"answered" must lie from 0 to 1`)
	case g.Certified && (g.Threshold == 0 || !isShare(g.Threshold)):
		return errors.New(`"threshold" must be above 0 and at most 1`)
	case !g.Certified && g.Threshold != 0:
		return errors.New(`it has a "threshold" that is not "certified"`)
	}
	return nil
}

// isShare and inside report whether x lies in [0, 1] and in (0, 1). NaN does not.
func isShare(x float64) bool { return 0 <= x && x <= 1 }
func inside(x float64) bool  { return 0 < x && x < 1 }
