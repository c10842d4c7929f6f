version: 2
project_name: sheetsync

builds:
  - main: ./cmd/sheetsync
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    tags: [minicore_disabled]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, LICENSE, config.example.yaml, docs]

changelog:
  disable: true
