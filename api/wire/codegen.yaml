package: wire
output: models.gen.go
generate:
  models: true
compatibility:
  disable-required-readonly-as-pointer: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [OK]
  nullable-type: true
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
  exclude-schemas: [Duration, Metadata]
  skip-prune: true
  overlay:
    path: schemas-only.yaml
