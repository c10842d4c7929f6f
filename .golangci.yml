version: "2"

run:
  build-tags: [trino, bench, warehouse]

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errorlint:
      errorf: false # an error that must not be retried is left unwrapped on purpose
    gocognit:
      min-complexity: 20
    lll:
      line-length: 120
      tab-width: 4
    # Imports point down the table in docs/development.md. Each rule denies what stands above its folder.
    depguard:
      rules:
        product:
          files: ["!$test", "!**/integration/**"]
          deny: [{pkg: sheetsync/integration}]
        job:
          files: ["**/internal/job/**"]
          deny: [{pkg: sheetsync/internal/worker}, {pkg: sheetsync/internal/monitor}]
        reconcile:
          files: ["**/internal/reconcile/**"]
          list-mode: lax
          allow: [sheetsync/internal/sheetsim, sheetsync/model/value]
          deny: [{pkg: sheetsync/internal}, {pkg: sheetsync/model}]
        history:
          files: ["**/internal/history/**", "!$test"]
          deny: [{pkg: sheetsync/internal}]
        config:
          files: ["**/internal/config/**", "**/internal/dbt/**"]
          list-mode: lax
          allow: [sheetsync/internal/dbt, sheetsync/internal/redact, sheetsync/internal/schedule]
          deny: [{pkg: sheetsync/internal}]
        mapping:
          files: ["**/mapping/**"]
          list-mode: lax
          allow: [sheetsync/sink/grid, sheetsync/model/value]
          deny: [{pkg: sheetsync/internal}, {pkg: sheetsync/sink}, {pkg: sheetsync/model}, {pkg: net/http}]
        layout:
          files: ["**/mapping/layout/**", "**/mapping/problem/**", "!$test"]
          list-mode: lax
          allow: [sheetsync/mapping/problem]
          deny: [{pkg: sheetsync/mapping}]
        sink:
          files: ["**/sink/**", "!$test"]
          deny: [{pkg: sheetsync/internal}, {pkg: sheetsync/mapping}, {pkg: sheetsync/model}]
        model:
          files: ["**/model/**"]
          deny: [{pkg: sheetsync/internal}, {pkg: sheetsync/mapping}, {pkg: sheetsync/sink}]
        data:
          files: ["**/sink/grid/**", "**/model/value/**", "**/internal/sheetsim/**"]
          list-mode: lax
          allow: [sheetsync/integration/seeded]
          deny: [{pkg: sheetsync/}]
        google:
          files: ["!$test", "!**/sink/**", "!**/model/bigquery/**", "!**/integration/standin/**"]
          deny: [{pkg: google.golang.org/api}, {pkg: golang.org/x/oauth2}]
        yaml:
          files: ["!**/internal/config/**", "!**/internal/dbt/**"]
          deny: [{pkg: go.yaml.in/yaml}]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
