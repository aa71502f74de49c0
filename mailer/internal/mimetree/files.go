package mimetree

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// MaxFiles is how many bytes of a message's attachments are decoded, all together.
const MaxFiles = 16 << 20

// File is an attachment, or a picture in the text.
type File struct {
	// Name is the sender's, made fit to stand in a sentence and to be a file's name. It is not unique.
	Name string
	// Type is the media type that the sender gave, in lower case.
	Type string
	// Data is nil if the file is damaged, or would take the message's files past MaxFiles.
	Data []byte
	// Inline marks a picture that the HTML shows. It may be a signature's logo.
	Inline bool
}

// Files returns all the parts that are neither the body nor a signature of it, except those with the given content ids.
func (p *Part) Files(except []string) (files []File) {
	room := MaxFiles
	for _, part := range p.All() {
		id := strings.Trim(part.Header.Get("Content-Id"), "<> ")
		isBody := strings.HasPrefix(part.Type, "multipart/") || part.Parts != nil || !part.attached() && (part.Type == "text/plain" || strings.HasSuffix(part.Type, "html"))
		if isBody || id != "" && slices.Contains(except, id) || strings.HasSuffix(part.Type, "-signature") {
			continue
		}
		disposition, params := parseParameters(part.Header.Get("Content-Disposition"))
		file := File{Name: FileName(cmp.Or(params["filename"], part.Params["name"]), part.Type), Type: part.Type, Inline: id != "" && disposition != "attachment"}
		if data, err := part.decoded(int64(room) + 1); err == nil && len(data) <= room {
			file.Data, room = append([]byte{}, data...), room-len(data)
		}
		files = append(files, file)
	}
	return files
}

// FileName returns a File's Name for the one that its sender gave, which may be empty.
func FileName(given, mediaType string) string {
	const longest = 60 // characters, which keeps it within a file system's 255 bytes
	given = DecodeWords(given)
	name := []rune(strings.Trim(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, given[strings.LastIndexAny(given, `/\`)+1:]), ". -"))
	if len(name) > 0 {
		return string(name[max(0, len(name)-longest):]) // the end says what it is
	}
	if extension, known := map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "application/pdf": ".pdf", "message/rfc822": ".eml"}[mediaType]; known {
		return "attachment" + extension
	}
	return "attachment"
}
