module github.com/firstcome-go/firstcome/bench

go 1.26.0

replace github.com/firstcome-go/firstcome => ../

require (
	github.com/bsm/redislock v0.10.0
	github.com/firstcome-go/firstcome v0.0.0
	github.com/redis/go-redis/v9 v9.24.0
	github.com/redis/rueidis v1.0.80
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/alicebob/miniredis/v2 v2.41.0 // indirect
	github.com/yuin/gopher-lua v1.1.1 // indirect
)

require (
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/getkin/kin-openapi v0.154.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/go-openapi/jsonpointer v0.22.5 // indirect
	github.com/go-openapi/swag/jsonname v0.25.5 // indirect
	github.com/go-redsync/redsync/v4 v4.18.1
	github.com/gorilla/mux v1.8.0 // indirect
	github.com/oapi-codegen/nullable v1.2.0 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	go.uber.org/atomic v1.12.0 // indirect
	go.uber.org/goleak v1.3.0 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	go.yaml.in/yaml/v4 v4.0.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)
