package pool

import (
	"testing"

	"github.com/mirror/mirror/internal/model"
)

func TestNamesHoldNoSecret(t *testing.T) {
	name := model.Name{Provider: "vllm", Model: "name", URL: "https://user:secret@host.test/v1/?key=secret"}
	p, err := Open(t.Context(), []model.Name{name}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	m := p.Model(name)
	if m.Source.Name != "vllm/name@https://host.test/v1" || m.Identity != "name@https://host.test/v1" {
		t.Errorf("%+v", m)
	}
}
