package local

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// A tool is a program that the user installs.
type tool struct {
	command  string
	variable string // names the program's path
	pkg      string // its name at Homebrew and conda-forge, and its folder under runtime
	winget   string
	purpose  string
}

var (
	llamaServer = tool{"llama-server", "MIRROR_LLAMA_SERVER", "llama.cpp", "llama.cpp", "the local model"}
	ollama      = tool{"ollama", "MIRROR_OLLAMA", "ollama", "Ollama.Ollama", "converting safetensors weights"}
)

// A program is an installed tool.
type program struct{ path string }

// find looks where t's variable says, then on PATH, then where
// scripts/runtime.sh installs.
func (t tool) find(dir string) (program, error) {
	if path := os.Getenv(t.variable); path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return program{}, fmt.Errorf("%s names %q, which cannot be run; correct or unset it", t.variable, path)
		}
		return program{found}, nil
	}
	prefix := filepath.Join(dir, "runtime", t.pkg)
	for _, folder := range []string{"", filepath.Join(prefix, "bin"), filepath.Join(prefix, "Library", "bin"), prefix} {
		if found, err := exec.LookPath(filepath.Join(folder, t.command)); err == nil {
			return program{found}, nil
		}
	}
	return program{}, fmt.Errorf("%s needs %s, which is not installed; run: %s", t.purpose, t.command, t.installCommand(runtime.GOOS, prefix))
}

// installCommand prefers a package manager that is at hand to the system's usual one.
func (t tool) installCommand(goos, prefix string) string {
	conda := func(manager string) string {
		return fmt.Sprintf(`%s create -y -p "%s" -c conda-forge %s`, manager, prefix, t.pkg)
	}
	brew, winget := "brew install "+t.pkg, "winget install "+t.winget
	for _, manager := range []string{"brew", "winget", "micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err == nil {
			return cmp.Or(map[string]string{"brew": brew, "winget": winget}[manager], conda(manager))
		}
	}
	if goos == "windows" {
		return winget
	}
	return brew + " (or scripts/runtime.sh in mirror's source, which needs no package manager)"
}

// portable reports whether p is conda-forge's x86-64 build of llama.cpp, which
// uses no instructions past SSE3. There Q8_0 weights run over three times as
// fast as Q4_K_M, and a Q8_0 attention cache is much faster than the usual F16.
func (p program) portable() bool {
	path, err := filepath.EvalSymlinks(p.path)
	if err != nil || runtime.GOARCH != "amd64" {
		return false
	}
	records, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "..", "conda-meta", "llama.cpp-*-cpu*.json"))
	return len(records) > 0
}
