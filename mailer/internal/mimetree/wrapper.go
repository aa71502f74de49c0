package mimetree

import (
	"math/big"
	"path"
	"strings"

	"github.com/smallstep/pkcs7"
)

// The formats that hide a message's text.
const (
	SMIME     = "S/MIME"
	PGP       = "PGP"
	TNEF      = "TNEF (winmail.dat)"
	Protected = "Microsoft Purview (rpmsg)"
)

// maxSigned is the largest signed wrapper that is opened. Opening one takes several copies of it.
const maxSigned = 4 << 20

// format names the wrapper that a part is, or returns "". Some gateways keep only the file's name (RFC 8551, 3.10).
func (p *Part) format() string {
	switch name := strings.ToLower(p.Params["name"]); {
	case p.Type == "application/pkcs7-mime", p.Type == "application/x-pkcs7-mime", path.Ext(name) == ".p7m":
		return SMIME
	case p.Type == "application/pgp-encrypted", p.Type == "application/pgp":
		return PGP
	case p.Type == "application/ms-tnef", p.Type == "application/vnd.ms-tnef", name == "winmail.dat":
		return TNEF
	case p.Type == "application/x-microsoft-rpmsg-message":
		return Protected
	}
	return ""
}

// UnreadFormat names the format of the first wrapper in the message that was not opened, or returns "".
func (p *Part) UnreadFormat() string {
	for _, part := range p.All() {
		if format := part.format(); format != "" && part.Parts == nil {
			return format
		}
	}
	return ""
}

// signedContent returns the MIME entity inside an opaque S/MIME signature, or nil if the part is encrypted,
// damaged or too large. The signature is not checked: a sender is believed on other grounds.
func (p *Part) signedContent() []byte {
	data, err := p.decoded(maxSigned + 1)
	if err != nil || len(data) > maxSigned || !shallowBER(data) {
		return nil
	}
	signed, err := pkcs7.Parse(data)
	if err != nil {
		return nil
	}
	return signed.Content
}

// shallowBER reports whether data is one well-nested BER value of modest depth and few elements (X.690, 8.1).
// The library recurses without a limit, and copies the content once for each level.
func shallowBER(data []byte) bool {
	const maxDepth, maxElements, indefinite = 32, 5000, -1
	var ends []int // of the open constructed values
	for at, elements := 0, 0; elements < maxElements && len(ends) <= maxDepth && at+2 <= len(data); elements++ {
		tag, length := data[at], int64(data[at+1])
		at += 2
		if size := int(length) - 0x80; size == 0 {
			length = indefinite
		} else if size > 4 || at+size > len(data) {
			return false
		} else if size > 0 {
			length = new(big.Int).SetBytes(data[at : at+size]).Int64()
			at += size
		}
		switch constructed := tag&0x20 != 0; {
		case tag&0x1f == 0x1f, length > int64(len(data)-at), length == indefinite && !constructed:
			return false
		case tag == 0 && length == 0 && len(ends) > 0 && ends[len(ends)-1] == indefinite:
			ends = ends[:len(ends)-1]
		case length == indefinite:
			ends = append(ends, indefinite)
		case constructed:
			ends = append(ends, at+int(length))
		default:
			at += int(length)
		}
		// A value that runs past its parent's end leaves the parent open for good.
		for len(ends) > 0 && ends[len(ends)-1] == at {
			ends = ends[:len(ends)-1]
		}
		if len(ends) == 0 {
			return true
		}
	}
	return false
}
