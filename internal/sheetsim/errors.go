package sheetsim

import (
	"errors"
	"fmt"
	"net/http"
)

// apiError is an error as Google's APIs spell it.
type apiError struct {
	code                    int
	status, message, reason string
}

func (e *apiError) Error() string { return e.message }

var (
	errNotFound  = &apiError{http.StatusNotFound, "NOT_FOUND", "Requested entity was not found.", ""}
	errForbidden = &apiError{http.StatusForbidden, "PERMISSION_DENIED", "The caller does not have permission", ""}
	errTooMuch   = &apiError{http.StatusServiceUnavailable, "UNAVAILABLE", "The service is currently unavailable.", ""}
	errExcel     = &apiError{
		http.StatusBadRequest, "FAILED_PRECONDITION", "This operation is not supported for this document", "",
	}
	errNoStorage = &apiError{
		http.StatusForbidden, "PERMISSION_DENIED",
		"The user's Drive storage quota has been exceeded.", "storageQuotaExceeded",
	}
	errNoProject = &apiError{
		http.StatusForbidden, "PERMISSION_DENIED",
		"The sheets.googleapis.com API requires a quota project, which is not set by default.", "SERVICE_DISABLED",
	}
	errScope = &apiError{
		http.StatusForbidden,
		"PERMISSION_DENIED",
		"Request had insufficient authentication scopes.",
		"ACCESS_TOKEN_SCOPE_INSUFFICIENT",
	}
)

func invalid(format string, args ...any) error {
	return &apiError{http.StatusBadRequest, "INVALID_ARGUMENT", fmt.Sprintf(format, args...), ""}
}

// grantError is an error as the token endpoint spells it.
type grantError string

func (e grantError) Error() string { return string(e) }

func describe(err error) (int, object) {
	failure, ok := errors.AsType[*apiError](err)
	if !ok {
		return http.StatusBadRequest, object{"error": "invalid_grant", "error_description": err.Error()}
	}
	body := object{"code": failure.code, "message": failure.message, "status": failure.status}
	if failure.reason != "" {
		body["details"] = []object{{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": failure.reason}}
	}
	return failure.code, object{"error": body}
}
