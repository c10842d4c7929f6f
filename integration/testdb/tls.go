package testdb

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net/url"
	"path/filepath"
	"testing"
	"time"
)

// WantTLSOffLoopback checks an engine's reading of URLs, without connecting: it must verify TLS for other machines.
func WantTLSOffLoopback(t *testing.T, usesTLS func(*url.URL) bool) {
	t.Helper()
	for host, want := range map[string]bool{"db.invalid:443": true, "127.0.0.1:1": false, "localhost:1": false} {
		if got := usesTLS(&url.URL{User: url.User("me"), Host: host, Path: "/db", RawQuery: "account=a"}); got != want {
			t.Errorf("%s uses TLS: %t, want %t", host, got, want)
		}
	}
}

// Certificate returns the path of the server's, which has signed itself.
func (s *Server) Certificate() string { return filepath.Join(s.dir, "certificate.pem") }

func (s *Server) writeCertificate() error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "db.invalid"}, DNSNames: []string{"db.invalid"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	encode := func(kind string, bytes []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: bytes}))
	}
	return errors.Join(err, s.write("certificate.pem", encode("CERTIFICATE", certificate)),
		s.write("key.pem", encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))))
}
