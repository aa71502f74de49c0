package facts

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/bridge/wire"
)

// maxEnds and maxRanges are the limits of a [wire.CommitRange], and of their number.
const maxEnds, maxRanges = 100, 20

// offerPatch notes which commits were shown, so that their patch can be made if a person asks for it.
func (c *collector) offerPatch(r *repo, s span) {
	shown := wire.CommitRange{Dir: r.top, Bases: s.bases}
	for queue := slices.Clone(s.tips); len(queue) > 0; queue = queue[1:] {
		if parents, isDraft := r.drafts[queue[0]]; !isDraft {
			shown.Tips = append(shown.Tips, queue[0])
		} else if queue = append(queue, parents...); shown.Draft == "" {
			shown.Draft = queue[0]
		}
	}
	if len(shown.Tips) <= maxEnds && len(shown.Bases) <= maxEnds && len(c.commits) < maxRanges {
		c.commits = append(c.commits, shown)
	}
}

// Patch returns the changes of the commits that a request showed, without credentials or secret files. Changes that
// were not yet committed are in it only if they are still the same.
func Patch(ctx context.Context, request wire.Request) (patch wire.Patch) {
	c, stop := newCollector(ctx, request, recheckWithin)
	defer stop()
	if slices.ContainsFunc(request.Commits, func(shown wire.CommitRange) bool { return shown.Draft != "" }) {
		c.command() // the same steps make the same drafts
	}
	var text strings.Builder
	for _, shown := range request.Commits {
		if err := c.writePatch(&text, &patch, shown); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			patch.Stale = true
		}
	}
	patch.Text = strings.ToValidUTF8(credential.Redact(text.String()), "\uFFFD")
	if len(patch.Text) > wire.MaxPatch || text.Len() > wire.MaxPatch+overread/2 {
		patch.Text, patch.Cut = patch.Text[:strings.LastIndexByte(patch.Text[:min(wire.MaxPatch, len(patch.Text))], '\n')+1], true
	}
	patch.LeftOut = slices.Compact(slices.Sorted(slices.Values(patch.LeftOut)))
	patch.LeftOut = patch.LeftOut[:min(len(patch.LeftOut), maxEnds)]
	return patch
}

// overread is read beyond the cut, so that a credential across it is still recognised.
const overread = 16 << 10

func (c *collector) writePatch(text *strings.Builder, patch *wire.Patch, shown wire.CommitRange) error {
	// A runner has the range from the daemon, which must not be able to pass git an option.
	if slices.ContainsFunc(slices.Concat(shown.Tips, shown.Bases), func(id string) bool { return !origin.IsCommitID(id) }) {
		return errUnknown
	}
	r, err := c.repoAt(shown.Dir)
	if err != nil {
		return err
	}
	s := span{tips: shown.Tips, bases: shown.Bases}
	if shown.Draft != "" && c.request.Kind == wire.KindReport {
		_, _ = c.draftAll(r) // if that fails, the draft is not found
	}
	if _, same := r.drafts[shown.Draft]; same {
		s.tips = append([]string{shown.Draft}, s.tips...)
	} else if shown.Draft != "" {
		patch.Stale = true
	}
	if len(s.tips) == 0 {
		return nil
	}
	secret, err := c.secretFiles(r, s)
	if err != nil {
		return err
	}
	patch.LeftOut = append(patch.LeftOut, secret...)
	var log strings.Builder
	err = r.stream(s.revisions(), func(output io.Reader) error {
		room := int64(wire.MaxPatch + overread - text.Len())
		if size, err := io.Copy(&log, io.LimitReader(output, room)); size < room {
			return err
		}
		return errEnough
	}, patchOptions(secret, "--reverse", "--topo-order", "--format=commit %H%n%n%w(0,4,4)%B")...)
	written := log.String()
	for draft := range r.drafts {
		written = strings.Replace(written, "commit "+draft, "commit "+draftID+" (not yet committed)", 1)
	}
	text.WriteString(written)
	return err
}
