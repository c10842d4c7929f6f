// Command mkimage builds the container image without a container engine, as a tar file for docker load or crane push.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// config is what the Dockerfile says.
var config = v1.Config{
	User: "65532:65532",
	Env: []string{
		"SHEETSYNC_CONFIG=/etc/sheetsync/config.yaml",
		"SHEETSYNC_HISTORY=/var/lib/sheetsync/history.db",
	},
	Volumes:     map[string]struct{}{"/var/lib/sheetsync": {}},
	Healthcheck: &v1.HealthConfig{Test: []string{"CMD", "/sheetsync", "--probe", ":8080"}},
	Entrypoint:  []string{"/sheetsync"},
	Cmd:         []string{"--listen", ":8080"},
}

func main() {
	binary := flag.String("binary", "", "a static Linux build of sheetsync")
	arch := flag.String("arch", runtime.GOARCH, "its architecture")
	tag := flag.String("tag", "sheetsync:latest", "the image's name")
	out := flag.String("o", "sheetsync-image.tar", "the file to write")
	flag.Parse()
	if err := build(*binary, *arch, *tag, *out); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Wrote %s as %s\n", *tag, *out)
}

func build(binary, arch, tag, out string) error {
	reference, err := name.NewTag(tag)
	if err != nil {
		return err
	}
	content, err := files(binary)
	if err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(
		func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
		tarball.WithCompressedCaching)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image,
		&v1.ConfigFile{OS: "linux", Architecture: arch, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, layer); err != nil {
		return err
	}
	return tarball.WriteToFile(out, reference, image)
}

func files(binary string) ([]byte, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	for _, file := range []struct {
		name string
		mode int64
		data []byte
	}{
		{"etc/", 0o755, nil}, {"etc/ssl/", 0o755, nil}, {"etc/ssl/certs/", 0o755, nil}, {"tmp/", 0o1777, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates()},
		{"sheetsync", 0o755, program},
		{"var/", 0o755, nil}, {"var/lib/", 0o755, nil},
	} {
		err = errors.Join(err,
			archive.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(file.data))}))
		_, writeErr := archive.Write(file.data)
		err = errors.Join(err, writeErr)
	}
	history := &tar.Header{Name: "var/lib/sheetsync/", Mode: 0o700, Uid: 65532, Gid: 65532}
	err = errors.Join(err, archive.WriteHeader(history), archive.Close())
	return content.Bytes(), err
}

// certificates returns Mozilla's roots, and not whatever the building machine happens to trust.
func certificates() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil { // a file cannot express a constraint
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}
