// Command mirror answers questions with a language model by vote, and says how
// far to trust each answer. Run "mirror --help" to begin.
package main

import (
	"os"

	"github.com/mirror/mirror/internal/cli"
)

func main() { os.Exit(cli.Main()) }
