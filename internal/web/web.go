// Package web is the review page and the HTTP API: two thin faces on package cases.
package web

import (
	"net/http"

	"unrecall/internal/cases"
)

// Handler serves the review page and the API, with the access rules of the service's config.
func Handler(_ *cases.Service) http.Handler { return http.NewServeMux() }
