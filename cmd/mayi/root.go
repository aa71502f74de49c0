package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mayi",
		Short: "Let an unattended agent ask a person for approval, by mail",
		Example: `  echo allow | mayi demo
  mayi init bridge@example.com && mayi serve
  mayi start "upgrade the dependencies and open a pull request"`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().String("config", "", "the daemon's settings `file` (default $MAYI_CONFIG, else mayi/mayi.toml in your config folder)")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Setting up",
		initCommand(),
		doctorCommand(),
		loginCommand(),
		keyCommand(),
		configCommand(),
		rulesCommand(),
	)

	group("Asking",
		demoCommand(),
		askCommand(),
		runCommand(),
		notifyCommand(),
		explainCommand(),
	)

	group("Agents",
		startCommand(),
		runnerCommand(),
		projectsCommand(),
		installCommand(),
		uninstallCommand(),
		hookCommand(),
		relayCommand(),
		mcpCommand(),
		codexCommand(),
		acpCommand(),
	)

	group("Deciding",
		listCommand(),
		showCommand(),
		approveCommand(),
		denyCommand(),
		grantsCommand(),
		sessionsCommand(),
		consoleCommand(),
	)

	group("Operating",
		serveCommand(),
		auditCommand(),
		inspectCommand(),
		backupCommand(),
		restoreCommand(),
		storeCommand(),
		versionCommand(),
	)
	return root
}
