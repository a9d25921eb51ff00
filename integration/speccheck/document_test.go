package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loaded(t *testing.T) *document {
	d, err := load("../../api/openapi.yaml")
	require.NoError(t, err)
	return d
}

// documentedOperations returns the operations of openapi.yaml by method and path, as in "GET /v1/campaigns/{id}".
func documentedOperations(t *testing.T) map[string]*openapi3.Operation {
	operations := map[string]*openapi3.Operation{}
	for path, item := range loaded(t).Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = operation
		}
	}
	return operations
}

func TestOpenAPIDescriptionsAndSecurityAgreeWithTheRoles(t *testing.T) {
	for line, operation := range documentedOperations(t) {
		names := roles(operation)
		assert.Contains(t, operation.Description, "\nRoles: "+strings.Join(names, ", ")+".\n", line)
		needsNoCredential := operation.Security != nil && len(*operation.Security) == 0
		assert.Equal(t, slices.Contains(names, "anyone"), needsNoCredential, line)
	}
}

func TestOpenAPINamesAndTagsEveryOperation(t *testing.T) {
	tags := loaded(t).Tags
	for line, operation := range documentedOperations(t) {
		assert.Regexp(t, `^[a-z][A-Za-z]+$`, operation.OperationID, line)
		assert.NotEmpty(t, operation.Summary, line)
		assert.NotNil(t, operation.Responses.Default(), "%s has no response for errors", line)
		require.Len(t, operation.Tags, 1, line)
		assert.NotNil(t, tags.Get(operation.Tags[0]), "%s has an undeclared tag", line)
	}
}

// descriptions returns those of every tag, operation, parameter, response, header, schema and field, by their places.
func descriptions(t *testing.T) map[string]string {
	document := loaded(t)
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
	for line, operation := range documentedOperations(t) {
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
	for place, description := range descriptions(t) {
		assert.Regexp(t, `\.\n?$`, description, place)
	}
}

func TestOpenAPIRefersOnlyToOperationsThatExist(t *testing.T) {
	var ids []string
	for _, operation := range documentedOperations(t) {
		ids = append(ids, operation.OperationID)
	}
	camelCase := regexp.MustCompile("`([a-z]+[A-Z][A-Za-z]+)`")
	for place, description := range descriptions(t) {
		for _, match := range camelCase.FindAllStringSubmatch(description, -1) {
			assert.Contains(t, ids, match[1], place)
		}
	}
}

// That an operation gives no other code is checked on every response, by apitest.HTTPClient.
func TestOpenAPIOperationsListTheErrorsOfItsTable(t *testing.T) {
	var listed []string
	for _, operation := range documentedOperations(t) {
		listed = append(listed, listedErrors(operation)...)
	}
	slices.Sort(listed)
	assert.ElementsMatch(t, loaded(t).particularErrors, slices.Compact(listed))
}
