// Command sheetsync keeps Google Sheets in step with a data warehouse.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	_ "time/tzdata" // Windows and an image from scratch have no zone files

	"github.com/spf13/cobra"

	"sheetsync/internal/config"
	"sheetsync/internal/redact"
)

// version is set when a release is built.
var version string

// failure is an error of something that ran. Any other error is a wrong call or file.
type failure struct{ error }

// errReported is a failure that the command has printed already.
var errReported = failure{errors.New("")}

func main() {
	// The heap is mostly packed rows, which the collector need not scan, so collecting often is cheap.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second signal ends the program at once
	os.Exit(execute(ctx, os.Args[1:]))
}

func execute(ctx context.Context, args []string) int {
	a := &app{out: newTerminal(os.Stdout), err: newTerminal(os.Stderr)}
	root := a.rootCommand()
	// With --now, every name is a job's, even one that is also a command's.
	if !slices.Contains(args, "--now") {
		a.addCommands(root)
	}
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err != nil && err.Error() != "" {
		a.err.println(plain, redact.Secrets{}.Hide(err.Error())) // it may quote an argument
	}
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(failure)):
		return 1
	default:
		return 2
	}
}

func (a *app) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			if command.GroupID = title; strings.Contains(command.Use, "NAME") {
				command.ValidArgsFunction = a.completeJobs
			}
			root.AddCommand(command)
		}
	}
	cobra.EnableCommandSorting = false
	group("Get started:", a.demoCommand(), a.initCommand(), a.loginCommand())
	group("Look before a run:", a.checkCommand(), a.previewCommand(), a.listCommand(), a.doctorCommand())
	group("Look back, and take back:", a.runsCommand(), a.showCommand(), a.undoCommand())
	group("For other tools:", a.schemaCommand(), a.exposuresCommand())
	root.SetCompletionCommandGroupID("For other tools:")
}

// completeJobs offers a shell the names and tags of the file's jobs, also of one that has problems.
func (a *app) completeJobs(_ *cobra.Command, given []string, start string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if file, _, _ := a.load(nil, true); file != nil {
		names = file.Selectors()
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, start) || slices.Contains(given, name)
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

// app is the flags and the streams that the commands share.
type app struct {
	out, err *terminal

	shard                               config.Shard
	config, target, listen, probe, part string
	vars                                []string
	json, now, dryRun, adopt, force     bool
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sheetsync [NAME...]",
		Short: "Keep Google Sheets in step with a data warehouse",
		Long: "Keep Google Sheets in step with a data warehouse.\n\n" +
			"Without a command, sheetsync is a worker that runs the file's jobs on their schedules.\n" +
			"With --now, it runs them once and exits. Names, globs or tag:NAME select jobs.",
		Example: "  sheetsync demo\n  sheetsync init && sheetsync check\n" +
			"  sheetsync --now --dry-run customers\n  sheetsync --listen :8080",
		Version:           buildVersion(),
		Args:              cobra.ArbitraryArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		ValidArgsFunction: a.completeJobs,
		RunE: func(cmd *cobra.Command, names []string) error {
			switch {
			case a.probe != "":
				return probe(cmd.Context(), a.probe)
			case a.now:
				return a.runNow(cmd.Context(), names)
			case a.dryRun || a.adopt || a.force || a.part != "":
				return errors.New("--dry-run, --adopt, --force and --part are for a single run; add --now")
			default:
				return a.runWorker(cmd.Context(), names)
			}
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	shared, own := root.PersistentFlags(), root.Flags()
	a.config = cmp.Or(os.Getenv("SHEETSYNC_CONFIG"), "config.yaml")
	shared.Func("config", "the YAML `FILE`; also SHEETSYNC_CONFIG (default config.yaml)", a.setConfig())
	shared.StringVar(&a.target, "target", "", "the `NAME` of one of the file's targets; also SHEETSYNC_TARGET")
	shared.Var(&a.shard, "shard", "take only the Ith of N parts of the selected jobs")
	shared.BoolVar(&a.json, "json", false, "print results as JSON")
	shared.StringArrayVar(&a.vars, "var", nil, "set a declared var, as `NAME=VALUE`")
	own.BoolVar(&a.now, "now", false, "run the jobs once, and exit")
	own.BoolVar(&a.dryRun, "dry-run", false, "with --now: show what would change, and write nothing")
	own.BoolVar(&a.adopt, "adopt", false, "with --now: accept the named jobs' headers and tables as they are")
	own.BoolVar(&a.force, "force", false, "with --now: let the named jobs pass their guards, once")
	own.StringVar(&a.part, "part", "", "with --now: run only the part of a split that has this `VALUE`")
	own.StringVar(&a.listen, "listen", "", "serve /healthz, /metrics and a status page at `ADDR`")
	own.StringVar(&a.probe, "probe", "", "exit with 0 if the worker that listens at `ADDR` is healthy")
	return root
}

// setConfig refuses a second file, which would silently take the place of the first.
func (a *app) setConfig() func(string) error {
	isSet := false
	return func(path string) error {
		if isSet && path != a.config {
			return errors.New("there is only one --config; to use several files, list the others under include in it")
		}
		a.config, isSet = path, true
		return nil
	}
}

// buildVersion names the commit, unless the build was told a version or to leave that out.
func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || version != "" {
		return version
	}
	for _, setting := range info.Settings {
		commit := setting.Value[:min(len(setting.Value), 12)]
		if setting.Key == "vcs.revision" && !strings.Contains(info.Main.Version, commit) {
			return info.Main.Version + ", commit " + commit
		}
	}
	return info.Main.Version
}

// load reads the file, and selects the jobs that names mean. It returns what it could read even if there are problems.
func (a *app) load(names []string, offline bool) (*config.File, []*config.Job, error) {
	vars := map[string]string{}
	for _, assignment := range a.vars {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, nil, fmt.Errorf("--var %s: write it as NAME=VALUE", assignment)
		}
		vars[name] = text
	}
	file, problems := config.Load(a.config,
		config.Options{Env: os.LookupEnv, Vars: vars, Target: a.target, Offline: offline})
	if file == nil {
		return nil, nil, problems
	}
	jobs, err := file.Select(names)
	if err = cmp.Or(err, config.CheckVars(vars, jobs)); err != nil {
		return nil, nil, errors.Join(problems, err)
	}
	return file, file.InShard(jobs, a.shard), problems
}
