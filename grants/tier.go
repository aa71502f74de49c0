package grants

import (
	"fmt"
	"slices"

	"github.com/mayi/mayi/config"
)

// EffectiveTier returns the tier that a request is judged under: the one that
// it asked for, but no higher than its key's. An unknown tier is an error.
func EffectiveTier(ceiling config.Tier, asked string) (config.Tier, error) {
	tiers := []config.Tier{config.TierPlan, config.TierWorkspace, config.TierFull}
	highest := slices.Index(tiers, ceiling)
	if highest < 0 {
		return "", fmt.Errorf("the key has the unknown tier %q", ceiling)
	}
	if asked == "" {
		return ceiling, nil
	}
	wanted := slices.Index(tiers, config.Tier(asked))
	if wanted < 0 {
		return "", fmt.Errorf("unknown tier %.40q: the tiers are plan, workspace and full", asked)
	}
	return tiers[min(wanted, highest)], nil
}
