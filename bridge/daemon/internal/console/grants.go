package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

type grantRow struct {
	store.Grant
	// Ended marks the grant that the visitor revoked. Others says that the session still has some for that tool.
	Ended, Others bool
}

func (v *visit) grants() {
	f := v.frame("console.grants")
	live, err := v.service.Grants(v.r.Context(), v.user)
	if v.failed(err) {
		return
	}
	var rows []grantRow
	for _, grant := range live {
		rows = append(rows, grantRow{Grant: grant})
	}
	if ended, found := v.revokedGrant(); found { // it keeps its place, so that no other slides under the pointer
		others := slices.ContainsFunc(live, func(g store.Grant) bool {
			return g.Key == ended.Key && g.SessionID == ended.SessionID && g.Tool == ended.Tool
		})
		at, _ := slices.BinarySearchFunc(rows, ended.ID, func(row grantRow, id string) int { return strings.Compare(row.ID, id) })
		rows = slices.Insert(rows, at, grantRow{Grant: ended, Ended: true, Others: others})
	}
	show(v, http.StatusOK, "grants", f, rows)
}

// revokedGrant finds the grant that the address names in the trail of its request, which proves that it has ended.
func (v *visit) revokedGrant() (store.Grant, bool) {
	id := v.r.URL.Query().Get("revoked")
	r, trail, err := v.service.Timeline(v.r.Context(), v.user, v.r.URL.Query().Get("request"))
	revoked := slices.IndexFunc(trail, func(entry store.Entry) bool { return entry.Event == store.EventRevoked && entry.GrantID == id })
	if err != nil || revoked < 0 || r.Offer == nil {
		return store.Grant{}, false
	}
	return store.Grant{ID: id, Scope: *r.Offer, RequestID: r.ID, ProjectID: r.ProjectID, GrantedBy: r.DecidedBy, CreatedAt: r.DecidedAt, ExpiresAt: trail[revoked].At}, true
}

// revoke is content with a grant that had already ended.
func (v *visit) revoke() {
	id := v.r.PathValue("id")
	grant, err := v.service.Revoke(v.r.Context(), v.user, id)
	if codeOf(err) == wire.CodeNotFound || !v.failed(err) {
		v.redirect("/grants?" + url.Values{"revoked": {id}, "request": {cmp.Or(grant.RequestID, v.r.PostForm.Get("request"))}}.Encode() + "#g-" + url.PathEscape(id))
	}
}
