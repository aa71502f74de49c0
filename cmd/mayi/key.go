package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/cmd/internal/setup"
	"github.com/mayi/mayi/config"
)

func keyCommand() *cobra.Command {
	return commandGroup("key", "Make keys for agents and admins", keyNewCommand())
}

type newKey struct {
	Key    string      `json:"key"`
	Name   string      `json:"name"`
	Role   config.Role `json:"role"`
	Tier   config.Tier `json:"tier,omitempty"`
	SHA256 string      `json:"sha256"`
	TOML   string      `json:"toml"`
}

func keyNewCommand() *cobra.Command {
	var name, role, tier string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "new [NAME]",
		Short: "Print a new key, and the block that adds it to the settings",
		Long: `Print a new key, and the [[keys]] block that makes the daemon accept it. Nothing is
stored: the block holds only a hash, so this is the one time that the key is shown.`,
		Example: "  mayi key new ci --tier plan\n  mayi key new bob --role admin --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && name != "" {
				return usageError(errors.New("give the name once, as NAME or as --name"))
			} else if len(args) > 0 {
				name = args[0]
			}
			text := config.NewKey().Reveal()
			key := config.Key{Name: cmp.Or(name, role+"-"+config.HashKey(text)[:4]), Role: config.Role(role), Tier: config.Tier(tier), SHA256: config.HashKey(text)}
			if err := key.Check(); err != nil {
				return usageError(err)
			}
			if key.Role == config.RoleAdmin {
				key.Tier = ""
			}
			block := setup.KeyBlock(key)
			if asJSON {
				return printJSON(cmd.OutOrStdout(), newKey{text, key.Name, key.Role, key.Tier, key.SHA256, block})
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "The key, shown only this once. Put it in MAYI_KEY, or in a file for --key-file:\n\n%s\n\n"+
				"Add this to the daemon's settings, then send it SIGHUP or restart it:\n\n%s", text, block)
			return err
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the key's `name`, which approvers see (default its role and a few digits)")
	cmd.Flags().StringVar(&role, "role", string(config.RoleAgent), "the `role`: an agent asks, an admin decides")
	cmd.Flags().StringVar(&tier, "tier", string(config.TierWorkspace), "an agent's highest `tier`: plan, workspace or full")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
