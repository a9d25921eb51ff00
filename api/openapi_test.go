package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

// documentedOperations returns the operations of openapi.yaml by method and path, as in "GET /v1/campaigns/{id}".
func documentedOperations() map[string]*openapi3.Operation {
	operations := map[string]*openapi3.Operation{}
	for path, item := range apitest.Specification().Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = operation
		}
	}
	return operations
}

func documentedRoles(t *testing.T, operation *openapi3.Operation) []string {
	text, err := json.Marshal(operation.Extensions["x-roles"])
	require.NoError(t, err)
	var roles []string
	require.NoError(t, json.Unmarshal(text, &roles))
	return roles
}

func TestOpenAPIHasEveryRouteWithItsRoles(t *testing.T) {
	asRouted := strings.NewReplacer("{", ":", "}", "")
	documented := map[string][]string{}
	for line, operation := range documentedOperations() {
		roles := documentedRoles(t, operation)
		documented[asRouted.Replace(line)] = roles
		assert.Contains(t, operation.Description, "\nRoles: "+strings.Join(roles, ", ")+".\n", line)
		needsNoCredential := operation.Security != nil && len(*operation.Security) == 0
		assert.Equal(t, slices.Contains(roles, "anyone"), needsNoCredential, line)
	}
	assert.Equal(t, api.RouteRoles(), documented)
}

func TestOpenAPINamesAndTagsEveryOperation(t *testing.T) {
	for line, operation := range documentedOperations() {
		assert.Regexp(t, `^[a-z][A-Za-z]+$`, operation.OperationID, line)
		assert.NotEmpty(t, operation.Summary, line)
		assert.NotNil(t, operation.Responses.Default(), "%s has no response for errors", line)
		require.Len(t, operation.Tags, 1, line)
		assert.NotNil(t, apitest.Specification().Tags.Get(operation.Tags[0]), "%s has an undeclared tag", line)
	}
}

// descriptions returns those of every tag, operation, parameter, response, header, schema and field, by their places.
func descriptions() map[string]string {
	document := apitest.Specification()
	found := map[string]string{}
	for _, tag := range document.Tags {
		found["the tag "+tag.Name] = tag.Description
	}
	for name, parameter := range document.Components.Parameters {
		found["the parameter "+name] = parameter.Value.Description
	}
	for name, schema := range document.Components.Schemas {
		found[name] = schema.Value.Description
		for field, property := range schema.Value.Properties {
			found[name+"."+field] = property.Value.Description
		}
	}
	for line, operation := range documentedOperations() {
		found[line] = operation.Description
		for _, parameter := range operation.Parameters {
			found[line+" "+parameter.Value.Name] = parameter.Value.Description
		}
		for status, response := range operation.Responses.Map() {
			found[line+" "+status] = *response.Value.Description
			for name, header := range response.Value.Headers {
				found[line+" "+status+" "+name] = header.Value.Description
			}
		}
	}
	return found
}

// In YAML's {braces}, an unquoted comma cuts a description short. The missing full stop shows that.
func TestOpenAPIDescribesEverythingToTheEndOfASentence(t *testing.T) {
	for place, description := range descriptions() {
		assert.Regexp(t, `\.\n?$`, description, place)
	}
}

func TestOpenAPIRefersOnlyToOperationsThatExist(t *testing.T) {
	var ids []string
	for _, operation := range documentedOperations() {
		ids = append(ids, operation.OperationID)
	}
	camelCase := regexp.MustCompile("`([a-z]+[A-Z][A-Za-z]+)`")
	for place, description := range descriptions() {
		for _, match := range camelCase.FindAllStringSubmatch(description, -1) {
			assert.Contains(t, ids, match[1], place)
		}
	}
}

// That an operation gives no other code is checked on every response, by apitest.HTTPClient.
func TestOpenAPIOperationsListTheErrorsOfItsTable(t *testing.T) {
	var listed []string
	for _, operation := range documentedOperations() {
		listed = append(listed, apitest.ListedErrors(operation)...)
	}
	slices.Sort(listed)
	_, inTable := apitest.ErrorTables()
	assert.ElementsMatch(t, inTable, slices.Compact(listed))
}

func TestOpenAPIRequiresABodyWhereTheServerDoes(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9,"per_user_limit":0}`).is(201)
	s.do("PUT /v1/campaigns/locked", `{"stock":9}`).is(201) // apart, so that nothing waits for its lock
	s.do("PUT /v1/sequences/s", "").is(201)
	s.do("POST /v1/sequences/s/tickets", "").is(201)
	reservation := as[wire.Reservation](s.do("POST /v1/reservations", `{"user":"u","campaigns":["a"]}`).is(201))
	existing := strings.NewReplacer(
		"campaigns/{id}", "campaigns/locked",
		"reservations/{id}", "reservations/"+reservation.ID,
		"tickets/{id}", "tickets/T1",
		"{code}", s.win("u", "a").Code,
		"{seq}", "s",
	)
	for line, operation := range documentedOperations() {
		// A shopper may leave out the body of issue, and this caller is an admin.
		if operation.RequestBody == nil || operation.OperationID == "issue" {
			continue
		}
		got := s.do(existing.Replace(line), "")
		isRefused := got.status == http.StatusBadRequest
		assert.Equal(t, operation.RequestBody.Value.Required, isRefused, "%s gave %s", line, got.text)
	}
}
