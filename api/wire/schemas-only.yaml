overlay: 1.0.0
info: {title: Generate the schemas and no types for parameters or responses, version: "1"}
actions:
  - {target: "$.paths.*", remove: true}
  - {target: $.components.parameters, remove: true}
  - {target: $.components.responses, remove: true}
  - {target: $.components.requestBodies, remove: true}
  - {target: $.components.schemas.JSON.nullable, remove: true}
