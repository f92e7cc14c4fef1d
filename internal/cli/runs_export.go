package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/mirror/mirror/internal/atomicfile"
	"github.com/mirror/mirror/internal/cli/term"
	"github.com/mirror/mirror/internal/llm"
	"github.com/mirror/mirror/internal/review"
	"github.com/mirror/mirror/internal/run"
	"github.com/mirror/mirror/internal/store"
)

type exportFlags struct {
	*runsFlags
	output           string
	part             int
	recording, trace bool
}

func (a *app) exportCommand(runs *runsFlags) *cobra.Command {
	f := &exportFlags{runsFlags: runs}
	cmd := &cobra.Command{
		Use:     "export RUN",
		Short:   "Write a run's rows and results, or a recording for replay",
		Example: "  mirror runs export last -o labelled.xlsx\n  mirror runs export last --recording -o replies.jsonl",
		Args:    runArgs(0),
		RunE: f.withRun(func(ctx context.Context, st *store.Store, stored store.Run, _ []string) error {
			return a.export(ctx, f, st, stored)
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "",
		"the `FILE` to write, as for 'mirror run' (default: standard output)")
	flags.BoolVar(&f.recording, "recording", false, "write the replies as a recording, for -m replay/FILE")
	flags.BoolVar(&f.trace, "trace", false, "add every call to each result, in JSON output")
	registerPart(cmd, &f.part)
	return cmd
}

func (a *app) export(ctx context.Context, f *exportFlags, st *store.Store, stored store.Run) error {
	index, err := choosePart(stored, f.part)
	if err != nil {
		return err
	}
	part := stored.Parts[index]
	guard := review.StoredGuard(st, stored)
	counts, err := st.Count(ctx, stored.ID)
	if err != nil {
		return err
	}
	if missing := stored.Rows() - counts.Done; missing > 0 {
		a.Warn("run " + stored.ID + " is " + string(stored.Status) + ", and lacks " + term.Count(missing, "row"))
	}
	entries := st.Entries(ctx, stored.ID, index, store.Detail(f.trace || f.recording))
	if f.recording {
		return a.writeFile(guard.Files(ctx), f.output, func(w io.Writer) error {
			guided, err := run.WriteRecording(w, entries, part.Settings.Samples)
			if guided > 0 {
				a.Warn("the recording holds " + term.Count(guided, "reply") +
					" written with a checklist, which are not independent draws")
			}
			return err
		})
	}

	if err := a.warnOfLabelsElsewhere(ctx, st, stored); err != nil {
		return err
	}
	r, err := review.Open(ctx, st, stored)
	if err != nil {
		return err
	}
	if r != nil {
		return a.exportReviewed(ctx, f, r)
	}

	out, err := run.NewExport(guard.Destination(ctx, f.output, a.out.Data()), run.LayoutOf(part))
	if err != nil {
		return llm.AsInvalid(err)
	}
	defer out.Close()
	return out.Write(part, entries)
}

// writeFile has fill write a file whole or not at all; for "" or "-", standard output.
func (a *app) writeFile(files atomicfile.Options, path string, fill func(io.Writer) error) error {
	if path == "" || path == "-" {
		return fill(a.out.Data())
	}
	return files.Write(path, fill)
}
