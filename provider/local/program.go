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
	pkg      string // its name at package managers, and its folder under runtime
	version  string // the one to install, if not the latest
	releases string
	purpose  string
}

var (
	llamaServer = tool{
		command:  "llama-server",
		variable: "MIRROR_LLAMA_SERVER",
		pkg:      "llama.cpp",
		releases: "https://github.com/ggml-org/llama.cpp/releases",
		purpose:  "the local model",
	}
	ollama = tool{
		command:  "ollama",
		variable: "MIRROR_OLLAMA",
		pkg:      "ollama",
		version:  "0.24.0",
		releases: "https://github.com/ollama/ollama/releases/tag/v0.24.0",
		purpose:  "converting safetensors weights",
	}
)

// A program is an installed tool.
type program struct{ path string }

// prefix returns where scripts/runtime.sh installs t.
func (t tool) prefix(dir string) string { return filepath.Join(dir, "runtime", t.pkg) }

// find looks where t's variable says, then on PATH, then under t's prefix. Where
// the version matters, PATH comes last.
func (t tool) find(dir string) (program, error) {
	if path := os.Getenv(t.variable); path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return program{}, fmt.Errorf("%s names %q, which cannot be run; correct or unset it", t.variable, path)
		}
		return program{found}, nil
	}
	prefix := t.prefix(dir)
	folders := []string{"", filepath.Join(prefix, "bin"), filepath.Join(prefix, "Library", "bin"), prefix}
	if t.version != "" {
		folders = append(folders[1:], "")
	}
	for _, folder := range folders {
		if found, err := exec.LookPath(filepath.Join(folder, t.command)); err == nil {
			return program{found}, nil
		}
	}
	return program{}, fmt.Errorf("%s needs %s, which is not installed; %s", t.purpose, t.command, t.howToInstall(dir))
}

// howToInstall tells the ways that are at hand, the one with the fastest build first.
func (t tool) howToInstall(dir string) string {
	if manager := firstOnPath("brew", "winget"); manager != "" && t.version == "" {
		return fmt.Sprintf("run: %s install %s", manager, t.pkg)
	}
	how := fmt.Sprintf("put the programs from %s in %s", t.releases, t.prefix(dir))
	spec := t.pkg + "=" + cmp.Or(t.version, "*")
	if runtime.GOOS+runtime.GOARCH != "darwinarm64" {
		spec += "=cpu*" // not gigabytes of CUDA
	}
	if conda := firstOnPath("micromamba", "mamba", "conda"); conda != "" {
		how += fmt.Sprintf(`, or run: %s create -y -p "%s" -c conda-forge "%s"`, conda, t.prefix(dir), spec)
	}
	return how
}

func firstOnPath(commands ...string) string {
	for _, command := range commands {
		if _, err := exec.LookPath(command); err == nil {
			return command
		}
	}
	return ""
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
