package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/config/setup"
)

func keyCommand() *cobra.Command {
	return commandGroup("key", "Make keys for agents, admins and viewers", keyNewCommand())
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
	var key setup.NewKey
	cmd := resultCommand(&cobra.Command{
		Use:   "new [NAME]",
		Short: "Make a key, and print or add the block that the settings need",
		Long: `Print a new key, and the [[keys]] block that makes the daemon accept it. The block
holds only a hash, so this is the one time that the key is shown.

To replace a secret without a gap, use --rotate, hand out the new secret, and then
delete the first of the key's two hashes from the settings.`,
		Example: `  mayi key new ci --tier plan
  mayi key new bob-laptop --approver bob@example.com --add --client-file bob.toml
  mayi key new bob-laptop --rotate --client-file bob-new.toml`,
		Args: cobra.MaximumNArgs(1),
	}, func(cmd *cobra.Command, args []string) (none newKey, err error) {
		if len(args) > 0 && key.Name != "" {
			return none, usageError(errors.New("give the name once, as NAME or as --name"))
		} else if len(args) > 0 {
			key.Name = args[0]
		}
		if err := key.Generate(); err != nil {
			return none, usageError(err)
		}
		if key.Add || key.Rotate || key.ClientPath != "" {
			key.ConfigPath, err = configPath(cmd)
			if err != nil {
				return none, err
			}
			if err := key.Write(); err != nil {
				return none, err
			}
		}
		return newKey{key.Secret, key.Name, key.Role, key.Tier, key.SHA256[0], setup.KeyBlock(key.Key)}, nil
	}, func(w io.Writer, _ newKey) { printKey(w, key) })
	flags := cmd.Flags()
	flags.StringVar(&key.Name, "name", "", "the key's `name`, which approvers see (default its role and a few digits)")
	flags.StringVar((*string)(&key.Role), "role", string(config.RoleAgent), "the `role`: an agent asks, an admin decides, a viewer only reads")
	flags.StringVar((*string)(&key.Tier), "tier", string(config.TierWorkspace), "an agent's highest `tier`: plan, workspace or full")
	flags.StringArrayVar(&key.Approvers, "approver", nil, "an `address` that is asked about this key's requests; may be repeated (default: the daemon's approvers)")
	flags.IntVar(&key.Quorum, "quorum", 0, "how many of them must allow")
	flags.BoolVar(&key.Add, "add", false, "add the block to the daemon's settings")
	flags.BoolVar(&key.Rotate, "rotate", false, "add the hash to the key of that name in the settings, beside its old one")
	flags.StringVar(&key.ClientPath, "client-file", "", "write the key and the daemon's address to this new `file`")
	flags.StringVar(&key.URL, "url", "", "the `address` for the client file (default: public_url, else where the daemon listens)")
	for _, unchanged := range []string{"role", "tier", "approver", "quorum"} {
		cmd.MarkFlagsMutuallyExclusive("rotate", unchanged)
	}
	return cmd
}

func printKey(w io.Writer, key setup.NewKey) {
	text := "The key, shown only this once. Put it in MAYI_KEY, or in a file for --key-file:\n\n" + key.Secret + "\n\n"
	if key.ClientPath != "" {
		text = "The key is in " + oneLine(key.ClientPath) + ". Its owner saves that file as mayi/client.toml in their config folder, or names it in MAYI_CLIENT_FILE.\n"
	}
	switch {
	case key.Rotate:
		text += "Both secrets work once you send the daemon SIGHUP. When the new one is in use, delete the older hash from " + oneLine(key.ConfigPath) + ", and send it again.\n"
	case key.Add:
		text += "Added to " + oneLine(key.ConfigPath) + ". Send the daemon SIGHUP, or restart it.\n"
	default:
		text += "Add this to the daemon's settings, then send it SIGHUP or restart it:\n\n" + setup.KeyBlock(key.Key)
	}
	fmt.Fprint(w, text)
}
