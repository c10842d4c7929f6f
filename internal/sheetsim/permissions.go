package sheetsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// Permission is one account's access to a spreadsheet.
type Permission struct {
	Address, Role string
	Inherited     bool // from a folder or a shared drive
	Notified      bool
}

func (p Permission) id() string { return "p-" + strings.ReplaceAll(p.Address, "@", "-") }

func (p Permission) render() object {
	return object{
		"id": p.id(), "emailAddress": p.Address, "role": p.Role,
		"permissionDetails": []object{{"inherited": p.Inherited}},
	}
}

func (s *Server) permissions(book *Book, id string, c call) (object, error) {
	i := slices.IndexFunc(book.Permissions, func(p Permission) bool { return p.id() == id })
	switch {
	case c.method == http.MethodGet:
		var all []object
		for _, p := range book.Permissions {
			all = append(all, p.render())
		}
		return pageOf("permissions", all, c), nil
	case c.method == http.MethodPost:
		return s.share(book, c)
	case i < 0:
		return nil, errNotFound
	case book.Permissions[i].Inherited || book.Permissions[i].Role == "owner":
		return nil, &apiError{http.StatusForbidden, "PERMISSION_DENIED", "The permission cannot be changed.",
			"cannotDeletePermission"}
	case c.method == http.MethodDelete:
		book.Permissions = slices.Delete(book.Permissions, i, i+1)
		return object{}, nil
	default:
		var patch struct {
			Role string `json:"role"`
		}
		err := c.decode(&patch)
		book.Permissions[i].Role = cmp.Or(patch.Role, book.Permissions[i].Role)
		return book.Permissions[i].render(), err
	}
}

// share sends an email unless it is told not to. It models only grants to one account.
func (s *Server) share(book *Book, c call) (object, error) {
	var grant struct {
		Type    string `json:"type"`
		Role    string `json:"role"`
		Address string `json:"emailAddress"`
	}
	if err := c.decode(&grant); err != nil || grant.Type != "user" ||
		!slices.Contains([]string{"reader", "commenter", "writer"}, grant.Role) {
		return nil, invalid("Invalid Value")
	}
	if s.SharingLimited > 0 {
		s.SharingLimited--
		return nil, &apiError{http.StatusForbidden, "PERMISSION_DENIED", "Rate limit exceeded.",
			"sharingRateLimitExceeded"}
	}
	account, isSpecial := s.Accounts[grant.Address]
	made := Permission{Address: cmp.Or(account, grant.Address), Role: grant.Role}
	made.Notified = c.query.Get("sendNotificationEmail") != "false"
	if isSpecial && account == "" && !made.Notified {
		return nil, &apiError{http.StatusBadRequest, "INVALID_ARGUMENT", "The address has no Google account.",
			"invalidSharingRequest"}
	}
	i := slices.IndexFunc(book.Permissions, func(p Permission) bool { return p.Address == made.Address })
	if i >= 0 {
		return book.Permissions[i].render(), nil
	}
	book.Permissions = append(book.Permissions, made)
	return made.render(), nil
}
