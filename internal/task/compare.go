package task

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mirror/mirror"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/model"
	"github.com/mirror/mirror/vote"
)

// Compared returns the plan and the label of a value of eval's --compare. That is
// METHOD[@N] or a task file, and then any ",flag=value". Its flags win over the
// command's flags, which win over its file, which wins over the command's.
// Without a profile, it stops early only if told to.
func Compared(value string, file, flags *Spec) (p *Plan, label string, err error) {
	head, tail, _ := strings.Cut(value, ",")
	head = strings.TrimSpace(head)

	own := new(Spec)
	ownFile := new(Spec)
	if IsFile(head) {
		ownFile, err = Read(head)
	} else {
		err = own.setMethod(head)
	}
	if err != nil {
		return nil, "", err
	}
	options, err := own.setOptions(splitOptions(tail))
	if err != nil {
		return nil, "", err
	}

	s := Merge(file, ownFile, flags, own)
	s.Name = cmp.Or(own.Name, ownFile.Name)
	if s.Vote.Profile == nil {
		s.Vote.Stop = cmp.Or(s.Vote.Stop, vote.Never)
	}
	if s.Vote.Method == mirror.MethodCoT && !own.Given("with") {
		s.Models.With = nil // the first voter's reply is the baseline of a panel
	}
	p, err = s.Plan()
	if err != nil {
		return nil, "", err
	}

	words := append([]string{cmp.Or(p.Name, p.Label())}, options...)
	return p, cmp.Or(own.Name, strings.Join(words, ",")), nil
}

// setMethod reads METHOD[@N].
func (s *Spec) setMethod(head string) error {
	malformed := llm.Invalid("write METHOD[@N][,flag=value…] or a task file, " +
		"as in cot, self@20, mirror@10,wave=1 or triage.yaml")

	method, budget, hasBudget := strings.Cut(head, "@")
	if s.Set("method", method) != nil {
		return malformed
	}
	if !hasBudget {
		return nil
	}

	err := s.Set("samples", budget)
	switch {
	case errors.Is(err, errMalformed):
		return malformed
	case s.Vote.Method == mirror.MethodCoT && s.Vote.Samples != 1:
		return llm.Invalid("cot takes one reply; for a vote, write self@%s", budget)
	}
	return err
}

// splitOptions splits "flag=value,…". A comma that no flag follows belongs to the
// value before it.
func splitOptions(list string) []string {
	var options []string
	for piece := range strings.SplitSeq(list, ",") {
		name, _, hasValue := strings.Cut(strings.TrimSpace(piece), "=")
		begins := Lookup(name) != nil || hasValue && !strings.Contains(name, " ")
		if begins || len(options) == 0 {
			options = append(options, strings.TrimSpace(piece))
		} else {
			options[len(options)-1] += "," + piece
		}
	}
	return slices.DeleteFunc(options, func(option string) bool { return option == "" })
}

// setOptions reads each "flag=value", and returns the options as a label may show them.
func (s *Spec) setOptions(options []string) (shown []string, err error) {
	texts := map[string][]string{} // a list may be given in several options
	for _, option := range options {
		name, value, hasValue := strings.Cut(option, "=")
		setting := Lookup(name)
		switch {
		case setting == nil:
			return nil, llm.Invalid("%q is no setting of a method; try %s",
				name, strings.Join(namesOf(CompareOption), ", "))
		case setting.Use&CompareOption == 0:
			return nil, llm.Invalid("%s cannot be set here; give --%[1]s by itself, or compare task files", name)
		case !hasValue && setting.Type.Flag != "bool":
			return nil, llm.Invalid("%s needs a value, as in %[1]s=VALUE", name)
		case !hasValue:
			value = "true"
		}

		texts[setting.Name] = append(texts[setting.Name], setting.Type.split(value)...)
		err := s.Set(setting.Name, texts[setting.Name]...)
		if errors.Is(err, errMalformed) {
			return nil, llm.Invalid("%q is no value for %s; give %s", value, name, setting.Type.Want)
		}
		if err != nil {
			return nil, err
		}

		if m, err := model.Parse(value); err == nil && m.URL != "" { // an address may hold a secret
			option = name + "=" + m.String()
		}
		shown = append(shown, option)
	}
	return shown, nil
}
