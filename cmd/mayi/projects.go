package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/bridge/agent/runner"
)

func projectsCommand() *cobra.Command {
	return commandGroup("projects", "List the projects in which mail may start a task", projectsAddCommand(), projectsListCommand(), projectsRemoveCommand())
}

func projectsAddCommand() *cobra.Command {
	var flags setupFlags
	var name string
	cmd := &cobra.Command{
		Use:   "add [DIR] [-- ARGS…]",
		Short: "Let an approver start tasks in a Git repository, by mail",
		Long: `Lists a project with this machine's runner. An approver's mail with the subject
"NAME: the task" then brings them a request, and their yes starts the agent in a worktree
and branch of its own. The flags and ARGS are those of 'mayi start'; mail cannot change them.`,
		Example: "  mayi projects add\n  mayi projects add ~/src/shop --name shop --agent codex",
		Args: func(cmd *cobra.Command, args []string) error {
			if own, _ := splitAtDash(cmd, args); len(own) > 1 {
				return errors.New("give one folder, and the agent's own arguments after --")
			}
			return nil
		},
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, args []string) error {
			flags.worktree = true
			own, agentArgs := splitAtDash(cmd, args)
			setup := flags.setup(cmd, cmp.Or(own...), agentArgs)
			// A timeout that the daemon refuses would deny every call of every task.
			if connection, err := new(daemonFlags).agentConfig(); err == nil && setup.TimeoutSeconds != 0 {
				if err := runner.CheckDaemon(cmd.Context(), connection, setup); err != nil && !errors.Is(err, runner.ErrNoDaemon) {
					return err
				}
			}
			project, err := home.AddProject(cmd.Context(), runner.Project{Name: name, Setup: setup})
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Listed. A mail with the subject \"%s: the task\" starts %s in %s.\n", project.Name, project.Agent, oneLine(project.Dir))
			tellOfSandbox(cmd, project.Setup)
			if _, err := home.Status(cmd.Context()); err != nil {
				fmt.Fprintln(cmd.OutOrStdout(), "That needs the runner, which is not running: 'mayi runner install' makes it a service.")
			}
			return nil
		}),
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&name, "name", "", "the `word` that begins a task's subject (default: the folder's name)")
	return cmd
}

func projectsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the listed projects", Example: "  mayi projects list", Args: cobra.NoArgs}
	show := printer(cmd, printProjects)
	cmd.RunE = inHome(func(_ *cobra.Command, home runner.Home, _ []string) error { return show(home.Projects()) })
	return cmd
}

func printProjects(w io.Writer, projects []runner.Project) {
	if len(projects) == 0 {
		fmt.Fprintln(w, "No projects. 'mayi projects add' lists the one that you are in.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tAGENT\tTIER\tFOLDER")
	for _, p := range projects {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", p.Name, p.Agent, cmp.Or(p.Tier, "the key's"), oneLine(p.Dir))
	}
	table.Flush()
}

func projectsRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Take no more tasks by mail for a project; its sessions go on",
		Example: "  mayi projects remove shop",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, home runner.Home, args []string) error {
			if err := home.RemoveProject(cmd.Context(), args[0]); err != nil {
				return err
			}
			return say(cmd, "Removed.")
		}),
	}
}
