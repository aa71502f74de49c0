package service

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/wire"
)

// maxDepth is how deeply phrases may nest, counted in values.
const maxDepth = 12

// MaxLength reads, from the tag of a field of [wire.Request], how many characters each of its texts may have.
func MaxLength(tag reflect.StructTag) int {
	length, _ := strconv.Atoi(tag.Get("max"))
	return cmp.Or(length, wire.MaxLabel)
}

// MaxItems is the same for the length of a list.
func MaxItems(tag reflect.StructTag) int {
	items, _ := strconv.Atoi(tag.Get("items"))
	return cmp.Or(items, wire.MaxPaths)
}

// excesses says where a value of a request is over the limits in its tags. Of a list it names only the first such entry.
func excesses(name string, value reflect.Value, tag reflect.StructTag, depth int) (faults []string) {
	if depth > maxDepth {
		return []string{"phrases are nested too deeply"}
	}
	switch value.Kind() {
	case reflect.String:
		return tooLong(name, utf8.RuneCountInString(value.String()), MaxLength(tag))
	case reflect.Pointer:
		return excesses(name, value.Elem(), tag, depth)
	case reflect.Struct:
		for i := range value.NumField() {
			if member := value.Field(i); !member.IsZero() && (member.Kind() != reflect.String || member.Len() > wire.MaxLabel) {
				tag := value.Type().Field(i).Tag
				key, _, _ := strings.Cut(tag.Get("json"), ",")
				faults = append(faults, excesses(strings.Trim(name+"."+key, "."), member, tag, depth+1)...)
			}
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return nil // JSON is measured apart
		}
		if most := MaxItems(tag); value.Len() > most {
			return []string{fmt.Sprintf("%s has %d entries, and may have %d", name, value.Len(), most)}
		}
		for i := 0; i < value.Len() && faults == nil; i++ {
			faults = excesses("one of the "+name, value.Index(i), tag, depth+1)
		}
	default:
	}
	return faults
}

func tooLong(name string, length, most int) []string {
	if length <= most {
		return nil
	}
	return []string{fmt.Sprintf("%s has %d characters, and may have %d", name, length, most)}
}
