package service

import (
	"fmt"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

func errStore() error {
	return &wire.Error{
		Code: wire.CodeUnavailable, Message: "the daemon's store failed",
		Detail:     "it cannot be read or written just now",
		Suggestion: "Try again later. The daemon's log has the cause.",
	}
}

func errNotFound(what, suggestion string) error {
	return &wire.Error{Code: wire.CodeNotFound, Message: "not found", Detail: "this key has no such " + what, Suggestion: suggestion}
}

// Invalid is the error for a request that is badly formed.
func Invalid(detail string) error {
	return &wire.Error{
		Code: wire.CodeInvalidRequest, Message: "the request is not valid", Detail: detail,
		Suggestion: "Nothing was stored. Correct it and send it again.",
	}
}

func errAlreadyDecided(standing wire.Approval) error {
	return &wire.Error{
		Code: wire.CodeAlreadyDecided, Message: "the request is already decided",
		Detail:     fmt.Sprintf("it is %s, by %s, via %s", standing.Status, standing.DecidedBy, standing.Via),
		Suggestion: "A decision is final. The agent can ask again.", Approval: &standing,
	}
}

func errDuplicateRelay(id string) error {
	return &wire.Error{
		Code: wire.CodeDuplicateRelay, Message: "the relay key is taken",
		Detail:     "it names request " + id + ", which asks something else",
		Suggestion: "Make a new relay_key for every call, and reuse it only to retry that call.",
	}
}

func errTooManyPending(limit int) error {
	return &wire.Error{
		Code: wire.CodeTooManyPending, Message: "too many requests are pending",
		Detail:     fmt.Sprintf("this key already has %d, the most that limits.pending_per_key allows", limit),
		Suggestion: "Wait for an answer, or cancel a request, then ask again.",
	}
}

func errOverQuota(quota config.Size) error {
	return &wire.Error{
		Code: wire.CodeOverQuota, Message: "this key has used up its disk quota",
		Detail:     fmt.Sprintf("its stored requests may take %s (disk_quota or limits.disk_per_key)", quota),
		Suggestion: "Nothing was stored. Have the operator raise the quota, or shorten store.retention.",
	}
}
