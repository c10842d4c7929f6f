package problem

import "errors"

// Errors are several errors that are each worth reporting, unlike an error that merely wraps two causes.
type Errors []error

func (e Errors) Error() string { return errors.Join(e...).Error() }

func (e Errors) Unwrap() []error { return e }

// Join returns nil, the only error that is not nil, or else Errors.
func Join(errs ...error) error {
	var all Errors
	for _, err := range errs {
		all = append(all, Split(err)...)
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return all[0]
	default:
		return all
	}
}

// Split returns the errors that Join has made one of.
func Split(err error) []error {
	switch err := err.(type) { //nolint:errorlint // a wrapper adds words that belong to all of them
	case nil:
		return nil
	case Errors:
		return err
	default:
		return []error{err}
	}
}
