openapi: 3.0.3
info:
  title: firstcome
  version: "1"
  description: |
    Hands out scarce things fairly. Times are RFC 3339 with an offset, and durations are strings such as "30s".
    Errors are RFC 9457 problems with a stable `code`. Clients must tolerate new fields, states and codes.
  license: {name: MIT}
paths:
  /v1/campaigns:
    get:
      operationId: listCampaigns
      summary: List campaigns by id
      parameters: [{$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/cursor"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/CampaignPage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}]
    put:
      operationId: createCampaign
      summary: Create a campaign; the same request again changes nothing
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CampaignSpec"}}}}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        "201": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: getCampaign
      summary: Read a campaign
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
    patch:
      operationId: updateCampaign
      summary: Pause, resume or change a campaign
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CampaignUpdate"}}}}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
    delete:
      operationId: deleteCampaign
      summary: Delete a campaign with its coupons; its events stay
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/stock:
    post:
      operationId: topUp
      summary: Add stock
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TopUpRequest"}}}}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/lock:
    post:
      operationId: lockCampaign
      summary: Take a campaign's lock; requests for its coupons wait in line meanwhile
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CampaignLockRequest"}}}}
      responses:
        "201": {$ref: "#/components/responses/lease"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/coupons:
    get:
      operationId: listCoupons
      summary: List a campaign's coupons in rank order
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
        - {name: state, in: query, schema: {type: string, enum: [pending, issued, redeemed, revoked]}}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/CouponPage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/audit:
    get:
      operationId: auditCampaign
      summary: Check a campaign's counters, records and events against each other
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}]
      responses:
        "200": {$ref: "#/components/responses/audit"}
        default: {$ref: "#/components/responses/problem"}
  /v1/coupons:
    parameters: [{$ref: "#/components/parameters/namespace"}]
    post:
      operationId: issue
      summary: Ask for one coupon from each campaign, all or nothing
      parameters:
        - {$ref: "#/components/parameters/key"}
        - {name: campaign, in: query, description: In place of `campaigns` in the body, schema: {type: array, items: {type: string}}}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/IssueRequest"}}}}
      responses:
        "201": {description: The coupons by campaign id, content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: listUserCoupons
      summary: List a user's coupons, newest campaign first
      parameters: [{name: user, in: query, schema: {type: string}}, {$ref: "#/components/parameters/cursor"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/CouponPage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/coupons/{code}:
    get:
      operationId: getCoupon
      summary: Find a coupon by its code
      parameters: [{$ref: "#/components/parameters/code"}, {$ref: "#/components/parameters/namespace"}]
      responses:
        "200": {$ref: "#/components/responses/coupon"}
        default: {$ref: "#/components/responses/problem"}
  /v1/events:
    get:
      operationId: listEvents
      summary: Read the namespace's events in order
      parameters:
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/limit"}
        - {name: after, in: query, description: "The last id handled, or 0; by default the oldest event kept comes first", schema: {type: string}}
        - {name: cursor, in: query, description: Another name for `after`, schema: {type: string}}
        - {name: wait, in: query, description: How long to wait when there is no event, schema: {$ref: "#/components/schemas/Duration"}}
      responses:
        "200": {description: The next events, content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/locks:
    get:
      operationId: getLock
      summary: Show a key's holder and up to 100 of its waiters
      parameters: [{name: key, in: query, required: true, schema: {type: string}}, {$ref: "#/components/parameters/namespace"}]
      responses:
        "200": {description: "The lock, held or not", content: {application/json: {schema: {$ref: "#/components/schemas/Lock"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/locks/held:
    get:
      operationId: listLocks
      summary: List the keys in use, in no order
      parameters: [{$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/cursor"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/LockPage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/leases:
    post:
      operationId: acquireLease
      summary: Take some keys, in sorted order and in turn; only the client renews
      parameters: [{$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/LeaseRequest"}}}}
      responses:
        "201": {$ref: "#/components/responses/lease"}
        default: {$ref: "#/components/responses/problem"}
  /v1/leases/{id}:
    delete:
      operationId: releaseLease
      summary: Release a lease, on any server; one that had lapsed is `lease_lost`
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "204": {description: Released}
        default: {$ref: "#/components/responses/problem"}
  /v1/leases/{id}/renew:
    post:
      operationId: renewLease
      summary: Extend a lease to its full ttl, on any server
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/key"}]
      responses:
        "200": {$ref: "#/components/responses/lease"}
        default: {$ref: "#/components/responses/problem"}
  /healthz:
    get:
      operationId: health
      summary: The process is up
      responses:
        "200": {$ref: "#/components/responses/health"}
        default: {$ref: "#/components/responses/problem"}
  /readyz:
    get:
      operationId: ready
      summary: Redis answers and the server is not shutting down
      responses:
        "200": {$ref: "#/components/responses/health"}
        default: {$ref: "#/components/responses/problem"}
  /openapi.yaml:
    get:
      operationId: specification
      summary: This document
      responses:
        "200": {description: This document, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/problem"}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    code: {name: code, in: path, required: true, description: Percent-encoded; case and surrounding space are ignored, schema: {type: string}}
    namespace: {name: namespace, in: query, schema: {type: string, default: default}}
    cursor: {name: cursor, in: query, description: The `next` of the previous page, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 100}}
    key:
      name: Idempotency-Key
      in: header
      description: "Up to 255 bytes, bare or quoted. A repeat gets the first result, with `Idempotent-Replayed: true`."
      schema: {type: string}
  responses:
    problem:
      description: A refusal or failure. 429 and 503 carry `Retry-After`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    campaign: {description: The campaign, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
    coupon: {description: The coupon, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
    lease: {description: The lease, content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}}
    audit: {description: The verdict, content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}}
    health: {description: Well, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  schemas:
    Duration: {type: string, example: 30s, description: "A number and a unit: ms, s, m or h"}
    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: "Stable, such as `sold_out`"}
        detail: {type: string}
        field: {type: string, description: The input at fault}
        campaign: {type: string, description: The campaign that refused}
        opens_at: {type: string, format: date-time, description: With `not_open`}
        server_time: {type: string, format: date-time, description: With `not_open`}
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Audit:
      type: object
      required: [ok, checked, problems]
      properties:
        ok: {type: boolean}
        checked: {type: integer, format: int64}
        problems: {type: array, items: {type: string}}
    CampaignSpec:
      type: object
      additionalProperties: false
      properties:
        stock: {type: integer, format: int64, minimum: 0, description: Required unless codes is `pool`, x-go-type-skip-optional-pointer: false}
        per_user_limit: {type: integer, minimum: 0, default: 1, description: 0 means none, x-go-type-skip-optional-pointer: false}
        opens_at: {type: string, format: date-time}
        closes_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: When the coupons can no longer be redeemed}
        codes: {type: string, default: generated, description: "`generated` or `pool`"}
        public: {type: boolean, default: false, description: Shoppers may ask with their own tokens}
    CampaignUpdate:
      type: object
      description: An absent field is kept, and a null time is cleared.
      additionalProperties: false
      properties:
        paused: {type: boolean, x-go-type-skip-optional-pointer: false}
        public: {type: boolean, x-go-type-skip-optional-pointer: false}
        per_user_limit: {type: integer, minimum: 0, x-go-type-skip-optional-pointer: false}
        opens_at: {type: string, format: date-time, nullable: true}
        closes_at: {type: string, format: date-time, nullable: true}
        expires_at: {type: string, format: date-time, nullable: true}
    TopUpRequest:
      type: object
      additionalProperties: false
      required: [add]
      properties:
        add: {type: integer, format: int64, minimum: 1}
    Campaign:
      type: object
      description: Always, stock = issued - restocked + remaining.
      required: [id, state, codes, public, paused, per_user_limit, created_at, stock, issued, remaining, pending, redeemed, revoked, restocked, waiting, refused, locked, as_of]
      properties:
        id: {type: string}
        state: {type: string, description: "`scheduled`, `open`, `paused`, `sold_out` or `closed`"}
        codes: {type: string}
        public: {type: boolean}
        paused: {type: boolean}
        per_user_limit: {type: integer}
        opens_at: {type: string, format: date-time}
        closes_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
        stock: {type: integer, format: int64}
        issued: {type: integer, format: int64}
        remaining: {type: integer, format: int64}
        pending: {type: integer, format: int64}
        redeemed: {type: integer, format: int64}
        revoked: {type: integer, format: int64}
        restocked: {type: integer, format: int64}
        waiting: {type: integer, format: int64, description: Requests in line for the campaign's lock}
        refused: {$ref: "#/components/schemas/Refusals"}
        locked: {type: boolean}
        lock_owner: {type: string}
        as_of: {type: string, format: date-time, description: Redis's clock when these figures were true}
    Refusals:
      type: object
      description: Refused requests by code, across all servers.
      required: [sold_out, limit_reached, not_open, paused, closed, busy]
      properties:
        sold_out: {type: integer, format: int64}
        limit_reached: {type: integer, format: int64}
        not_open: {type: integer, format: int64}
        paused: {type: integer, format: int64}
        closed: {type: integer, format: int64}
        busy: {type: integer, format: int64}
    CampaignPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Campaign"}}
        next: {type: string}
    CampaignLockRequest:
      type: object
      description: By default ttl is 10s and wait is 0s.
      additionalProperties: false
      properties:
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
        wait: {$ref: "#/components/schemas/Duration"}
        owner: {type: string, description: A label for operators}
    Lease:
      type: object
      required: [id, tokens, ttl]
      properties:
        id: {type: string, description: A secret that renews or releases the lease}
        tokens: {type: object, description: Fencing tokens by key, additionalProperties: {type: integer, format: int64}}
        ttl: {$ref: "#/components/schemas/Duration"}
    IssueRequest:
      type: object
      description: By default wait is 30s.
      additionalProperties: false
      properties:
        user: {type: string}
        campaigns: {type: array, items: {type: string}}
        wait: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
    Grant:
      type: object
      required: [coupons]
      properties:
        coupons: {type: array, items: {$ref: "#/components/schemas/Coupon"}}
    Coupon:
      type: object
      required: [campaign, code, user, rank, state, issued_at]
      properties:
        campaign: {type: string}
        code: {type: string}
        user: {type: string}
        rank: {type: integer, format: int64}
        state: {type: string, description: "`pending`, `issued`, `redeemed` or `revoked`"}
        issued_at: {type: string, format: date-time}
        order: {type: string}
        redeemed_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
        restocked: {type: boolean}
        limit_restored: {type: boolean}
    CouponPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Coupon"}}
        next: {type: string}
    Event:
      type: object
      required: [id, type, at]
      properties:
        id: {type: string, description: "Counts 1, 2, 3 through the namespace; usable as `after`"}
        type: {type: string, description: "`coupon.` issued, redeemed, unredeemed or revoked; `campaign.` created, updated, stocked or deleted"}
        at: {type: string, format: date-time}
        coupon: {allOf: [{$ref: "#/components/schemas/Coupon"}], x-go-type-skip-optional-pointer: false}
        campaign: {allOf: [{$ref: "#/components/schemas/Campaign"}], x-go-type-skip-optional-pointer: false}
    EventPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {type: string, description: Present when the page is full}
    LeaseRequest:
      type: object
      description: By default ttl is 10s and wait is 0s.
      additionalProperties: false
      required: [keys]
      properties:
        keys: {type: array, items: {type: string}}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
        wait: {$ref: "#/components/schemas/Duration"}
        owner: {type: string, description: A label for operators; by default the caller's address}
        parent: {type: string, description: The id of a lease to nest in}
    Lock:
      type: object
      required: [key, held, waiting, queue]
      properties:
        key: {type: string}
        held: {type: boolean}
        owner: {type: string}
        token: {type: integer, format: int64}
        ttl: {$ref: "#/components/schemas/Duration"}
        waiting: {type: integer, format: int64, description: The length of the queue}
        queue: {type: array, description: The head of the queue, items: {$ref: "#/components/schemas/Waiter"}}
    Waiter:
      type: object
      required: [owner, waited]
      properties:
        owner: {type: string}
        waited: {$ref: "#/components/schemas/Duration"}
    LockPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        next: {type: string}
