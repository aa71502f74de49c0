package typed

import (
	"encoding/base64"
	"strings"

	"github.com/mayi/mayi/mailer/internal/mimetree"
)

// pictures is what the HTML says of the pictures in it.
type pictures struct {
	// logos are the content ids of those in a signature.
	logos []string
	// embedded are those that have no part of their own.
	embedded []mimetree.File
}

func (p *pictures) add(source string, inSignature bool) {
	scheme, rest, _ := strings.Cut(source, ":")
	switch {
	case scheme == "cid" && inSignature:
		p.logos = append(p.logos, rest)
	case scheme == "data" && !inSignature && len(p.embedded) < mimetree.MaxParts:
		mediaType, encoded, _ := strings.Cut(rest, ";base64,")
		mediaType = mediaType[:min(len(mediaType), 100)]
		file := mimetree.File{Name: mimetree.FileName("", mediaType), Type: mediaType, Inline: true}
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil && len(data) > 0 {
			file.Data = data
		}
		p.embedded = append(p.embedded, file)
	}
}
