// Package platform tests what the binary meets outside itself: a browser, a container image and Kubernetes.
// It is a module of its own, so that their libraries stay out of the product's go.mod.
package platform

import (
	"testing"

	"sheetsync/integration/stage"
)

func TestMain(m *testing.M) { stage.Main(m) }
