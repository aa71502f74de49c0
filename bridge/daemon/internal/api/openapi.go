package api

import (
	_ "embed"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
)

// routesJSON is the OpenAPI document without its schemas, which come from the Go types.
//
//go:embed openapi.json
var routesJSON []byte

func (s *Server) openAPI(x *exchange) error {
	x.setType("application/json")
	_, _ = x.Write(document()) // a client that has gone is no error
	return nil
}

// document cannot fail: its inputs are part of the program, and a test reads it.
var document = sync.OnceValue(func() []byte {
	var whole, components map[string]json.RawMessage
	_ = json.Unmarshal(routesJSON, &whole)
	_ = json.Unmarshal(whole["components"], &components)
	components["schemas"], _ = json.Marshal(schemas())
	whole["components"], _ = json.Marshal(components)
	encoded, _ := json.MarshalIndent(whole, "", "  ")
	return encoded
})

// component is a type that has a name in the document.
type component struct {
	name   string
	goType reflect.Type
	// values are those of an enumeration.
	values []any
	// needs, unless nil, marks what a caller sends, and lists the fields that it must.
	needs []string
	// limited marks a request and its parts, which the service holds to the limits in their tags.
	limited bool
}

func object[T any](name string) component {
	return component{name: name, goType: reflect.TypeFor[T]()}
}

func input[T any](name string, needs ...string) component {
	return component{name: name, goType: reflect.TypeFor[T](), needs: append([]string{}, needs...)}
}

func limited[T any](name string, needs ...string) component {
	c := input[T](name, needs...)
	c.limited = true
	return c
}

func enum[T ~string](name string, values ...T) component {
	c := object[T](name)
	for _, value := range values {
		c.values = append(c.values, string(value))
	}
	return c
}

func components() []component {
	return []component{
		limited[wire.Request]("Request"), limited[wire.Link]("Link", "path", "target"), limited[wire.Phrase]("Phrase", "code"), limited[wire.Fact]("Fact", "code"),
		limited[wire.AddedEffects]("AddedEffects", "effects"), limited[wire.CommitRange]("CommitRange", "dir"), limited[wire.Patch]("Patch"),
		input[wire.Ruling]("Ruling", "decision"), input[gatewayRequest]("GatewayRequest", "question"),
		object[wire.Approval]("Approval"), object[wire.Vote]("Vote"), object[wire.Page]("Page"),
		object[wire.Explanation]("Explanation"), object[wire.Part]("Part"),
		object[wire.Grant]("Grant"), object[wire.Reach]("Reach"), object[wire.GrantList]("GrantList"),
		object[wire.Session]("Session"), object[wire.Tally]("Tally"), object[wire.SessionPage]("SessionPage"),
		input[wire.Message]("Message", "text"), limited[wire.Sync]("Sync"), limited[wire.Project]("Project", "name"), limited[wire.Run]("Run", "session_id", "state"),
		object[wire.Orders]("Orders"), object[wire.Order]("Order"), object[wire.Attachment]("Attachment"),
		object[store.Entry]("AuditEntry"), object[store.Cause]("Cause"),
		object[decisionEvent]("DecisionEvent"), object[gatewayResponse]("GatewayResponse"),
		object[wire.ConsoleLink]("ConsoleLink"), object[probe]("Probe"), object[wire.Error]("Error"),

		enum("Kind", append(lifecycle.KindNames(), "")...),
		enum("Status", wire.StatusPending, wire.StatusApproved, wire.StatusDenied, wire.StatusExpired, wire.StatusAnswered, wire.StatusSent),
		enum("OrderKind", wire.OrderMessage, wire.OrderTask, wire.OrderStop, wire.OrderPatch),
		enum("Decision", wire.Approved, wire.Denied),
		enum("Via", wire.ViaHuman, wire.ViaRule, wire.ViaTier, wire.ViaGrant, wire.ViaCancelled, wire.ViaTimeout, wire.ViaTransport, wire.ViaPermanentFailure, ""),
		enum("SessionState", wire.SessionActive, wire.SessionWaiting, wire.SessionStopped, wire.SessionEnded,
			wire.SessionQueued, wire.SessionPaused, wire.SessionFailed, wire.SessionOffline),
		enum("Code", slices.Sorted(maps.Keys(statuses))...),
	}
}

func schemas() map[string]*jsonschema.Schema {
	options := &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."},
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	}}
	for _, c := range components() {
		options.TypeSchemas[c.goType] = &jsonschema.Schema{Ref: "#/components/schemas/" + c.name}
	}
	all := map[string]*jsonschema.Schema{}
	for _, c := range components() {
		all[c.name] = c.schema(options)
	}
	return all
}

func (c component) schema(options *jsonschema.ForOptions) *jsonschema.Schema {
	if c.values != nil {
		return &jsonschema.Schema{Type: "string", Enum: c.values}
	}
	// A struct of the same fields is spelt out, where the type itself would only be referred to.
	fields := slices.DeleteFunc(reflect.VisibleFields(c.goType), func(field reflect.StructField) bool { return field.Anonymous })
	schema, err := jsonschema.ForType(reflect.StructOf(fields), options)
	if err != nil {
		panic(err)
	}
	schema.AdditionalProperties = nil // answers may gain fields
	if c.needs != nil {
		schema.Required = c.needs
	}
	for _, field := range fields {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		switch {
		case property == nil:
		case field.Type.Kind() == reflect.Pointer && property.Ref != "":
			*property = jsonschema.Schema{Description: property.Description, AnyOf: []*jsonschema.Schema{{Ref: property.Ref}, {Type: "null"}}}
		case c.limited:
			limit(property, field.Tag)
		}
	}
	return schema
}

func limit(property *jsonschema.Schema, tag reflect.StructTag) {
	if property.Items != nil {
		property.MaxItems, property = new(service.MaxItems(tag)), property.Items
	}
	if property.Type == "string" {
		property.MaxLength = new(service.MaxLength(tag))
	}
}
