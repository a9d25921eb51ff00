overlay: 1.0.0
info: {title: Generate the schemas and no types for parameters or responses, version: "1"}
actions:
  - {target: "$.paths.*", remove: true}
  - {target: $.components.parameters, remove: true}
  - {target: $.components.responses, remove: true}
  - {target: $.components.requestBodies, remove: true}
  # A payload or result is kept as sent. With omitempty, the values null, "", [] and {} would be dropped.
  - target: $.components.schemas.*.properties['payload','result']
    update: {nullable: false, x-go-type: JSON, x-omitempty: false, x-omitzero: true}
