openapi: 3.0.3
info:
  title: firstcome
  version: "1"
  description: |
    Hands out scarce things fairly. Times are RFC 3339 with an offset, and durations are strings such as "30s".
    Errors are RFC 9457 problems with a stable `code`. Clients must tolerate new fields, states and codes.
  license: {name: MIT}
security: [{bearer: []}, {}]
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
      parameters: [{$ref: "#/components/parameters/reason"}]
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
      parameters: [{$ref: "#/components/parameters/key"}, {$ref: "#/components/parameters/reason"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CampaignUpdate"}}}}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
    delete:
      operationId: deleteCampaign
      summary: Delete a campaign with its coupons; its events stay
      parameters: [{$ref: "#/components/parameters/key"}, {$ref: "#/components/parameters/reason"}]
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/status:
    get:
      operationId: getStatus
      summary: Show a public campaign as a shop's page needs it; with --public-status, to anyone
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}]
      responses:
        "200":
          description: The status. It can be cached for a second.
          content: {application/json: {schema: {$ref: "#/components/schemas/CampaignStatus"}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/stock:
    post:
      operationId: topUp
      summary: Add or remove stock; with waves, that of the open or next one
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/reason"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TopUpRequest"}}}}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/codes:
    post:
      operationId: importCodes
      summary: Append a text, CSV or xlsx file's codes to a pool
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {name: column, in: query, description: "A heading, a number from 1 or a letter; needed if there are several and none is headed `code`", schema: {type: string}}
        - {name: verbatim, in: query, description: "Take every row as it is, however unlike a code", schema: {type: boolean}}
        - {name: header, in: query, description: "Whether the first row is a header; needed only when that is unclear", schema: {type: boolean}}
        - {$ref: "#/components/parameters/sheet"}
        - {$ref: "#/components/parameters/encoding"}
        - {$ref: "#/components/parameters/delimiter"}
        - {$ref: "#/components/parameters/dry_run"}
        - {$ref: "#/components/parameters/reason"}
      requestBody: {$ref: "#/components/requestBodies/file"}
      responses:
        "200": {description: The counts, content: {application/json: {schema: {$ref: "#/components/schemas/CodeImport"}}}}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: exportCodes
      summary: Export a pool's unissued codes, as CSV by default
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/format"}
      responses:
        "200": {description: The codes, content: {text/csv: {}, application/jsonl: {}}}
        default: {$ref: "#/components/responses/problem"}
    delete:
      operationId: withdrawCodes
      summary: Withdraw a pool's unissued codes
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200": {description: The count, content: {application/json: {schema: {$ref: "#/components/schemas/Withdrawal"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/codes/{code}:
    delete:
      operationId: withdrawCode
      summary: Remove one unissued code; the pool's last code takes its place
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200": {$ref: "#/components/responses/campaign"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/lock:
    post:
      operationId: lockCampaign
      summary: Take a campaign's lock; requests for its coupons wait in line meanwhile
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CampaignLockRequest"}}}}
      responses:
        "201": {$ref: "#/components/responses/lease"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/coupons:
    get:
      operationId: listCoupons
      summary: List a campaign's coupons in rank order, or export them all
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/format"}
        - {name: state, in: query, schema: {type: string, enum: [pending, issued, redeemed, revoked]}}
      responses:
        "200": {description: A page or an export, content: {application/json: {schema: {$ref: "#/components/schemas/CouponPage"}}, text/csv: {}, application/jsonl: {}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/audit:
    get:
      operationId: auditCampaign
      summary: Check a campaign's counters, records and events against each other
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}]
      responses:
        "200": {$ref: "#/components/responses/audit"}
        default: {$ref: "#/components/responses/problem"}
  /v1/campaigns/{id}/history:
    get:
      operationId: listCampaignHistory
      summary: List a campaign's administrative events, newest first
      description: >-
        It has the latest 100 changes to the campaign, and the latest 100 revocations and undone redemptions of its
        coupons. An import or withdrawal of many codes appears once, as its last event. Events that have been trimmed
        from the feed are left out. A page can be shorter than its limit and still have a `next`.
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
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
      parameters:
        - {name: user, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string, enum: [pending, issued, redeemed, revoked]}}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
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
  /v1/coupons/{code}/redeem:
    post:
      operationId: redeem
      summary: Spend a coupon on an order; the same order again changes nothing
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RedeemRequest"}}}}
      responses:
        "200": {description: The coupon, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/coupons/{code}/unredeem:
    post:
      operationId: unredeem
      summary: Undo that order's redemption and no other
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/reason"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RedeemRequest"}}}}
      responses:
        "200": {description: The coupon, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/coupons/{code}/revoke:
    post:
      operationId: revoke
      summary: End a coupon; again gives back only what has not been yet
      parameters:
        - {$ref: "#/components/parameters/code"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/reason"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RevokeRequest"}}}}
      responses:
        "200": {description: The coupon, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/reservations:
    parameters: [{$ref: "#/components/parameters/namespace"}]
    post:
      operationId: reserve
      summary: Keep a unit of each campaign, all or nothing; or join a sold-out campaign's waiting list
      parameters: [{$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ReserveRequest"}}}}
      responses:
        "201": {$ref: "#/components/responses/reservation"}
        "202": {$ref: "#/components/responses/reservation"}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: listReservations
      summary: List a user's reservations, newest first; or a campaign's held, waiting and then finished ones
      parameters:
        - {name: user, in: query, schema: {type: string}}
        - {name: campaign, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {type: string, enum: [waiting, held, confirmed, released, expired]}}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: A page
          content: {application/json: {schema: {$ref: "#/components/schemas/ReservationPage"}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/reservations/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/namespace"}]
    get:
      operationId: getReservation
      summary: Read a reservation, or wait for it to change
      parameters:
        - name: wait
          in: query
          description: How long to wait for a change of its state or its deadline
          schema: {$ref: "#/components/schemas/Duration"}
        - name: seen
          in: query
          description: The state that the caller knows. If it has another, the answer comes at once.
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/reservation"}
        default: {$ref: "#/components/responses/problem"}
    delete:
      operationId: releaseReservation
      summary: Give the units back, or leave the waiting list; again changes nothing
      parameters: [{$ref: "#/components/parameters/reason"}]
      responses:
        "204": {description: Released}
        default: {$ref: "#/components/responses/problem"}
  /v1/reservations/{id}/confirm:
    post:
      operationId: confirmReservation
      summary: Issue a held reservation's coupons; again gives the same ones
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ConfirmRequest"}}}}
      responses:
        "200": {description: The coupons, content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/reservations/{id}/extend:
    post:
      operationId: extendReservation
      summary: Hold a reservation until ttl from now, for at most 24 hours in all
      parameters:
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ExtendRequest"}}}}
      responses:
        "200": {$ref: "#/components/responses/reservation"}
        default: {$ref: "#/components/responses/problem"}
  /v1/events/trim:
    post:
      operationId: trimEvents
      summary: Drop the events up to one that every reader has handled
      parameters:
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TrimRequest"}}}}
      responses:
        "200": {description: The count, content: {application/json: {schema: {$ref: "#/components/schemas/Trim"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/position:
    get:
      operationId: getPosition
      summary: Find the place in line of the request for coupons that waits under an idempotency key
      parameters:
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {name: user, in: query, schema: {type: string}}
      responses:
        "200":
          description: Its place
          content: {application/json: {schema: {$ref: "#/components/schemas/Position"}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/events:
    get:
      operationId: listEvents
      summary: Read the namespace's events in order
      parameters:
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/limit"}
        - {name: after, in: query, description: "The last id handled, or 0; by default the oldest event kept comes first", schema: {type: string}}
        - name: mark
          in: query
          description: That event's `mark`. If the feed now has another event under its id, the answer is cursor_expired.
          schema: {type: string}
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
  /v1/locks/break:
    post:
      operationId: breakLock
      summary: Refuse a holder's renewals; the key passes on within its ttl, or with force at once
      parameters: [{$ref: "#/components/parameters/namespace"}, {$ref: "#/components/parameters/key"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/BreakRequest"}}}}
      responses:
        "200": {description: Broken, content: {application/json: {schema: {$ref: "#/components/schemas/Break"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/leases:
    post:
      operationId: acquireLease
      summary: Take some keys, in sorted order and in turn; only the client renews
      parameters:
        - {$ref: "#/components/parameters/namespace"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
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
      summary: Extend a lease to its full ttl, on any server. A campaign's lock needs an admin key.
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/key"}]
      responses:
        "200": {$ref: "#/components/responses/lease"}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences:
    get:
      operationId: listSequences
      summary: List sequences by id
      parameters:
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/SequencePage"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}:
    put:
      operationId: createSequence
      summary: Create a sequence; the same request again changes nothing
      parameters:
        - {$ref: "#/components/parameters/seq"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SequenceSpec"}}}}
      responses:
        "200": {description: It existed, content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}}
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: getSequence
      summary: Read a sequence with its counts by queue and state
      parameters:
        - {$ref: "#/components/parameters/seq"}
      responses:
        "200": {description: The sequence, content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}}
        default: {$ref: "#/components/responses/problem"}
    patch:
      operationId: updateSequence
      summary: Change a sequence's attempts or backoff
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SequenceUpdate"}}}}
      responses:
        "200":
          description: The sequence
          content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
        default: {$ref: "#/components/responses/problem"}
    delete:
      operationId: deleteSequence
      summary: Delete a sequence with all its tickets
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/retry:
    post:
      operationId: retryTickets
      summary: Have failed tickets wait again; with the same key, an interrupted request goes on where it stopped
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RetryRequest"}}}}
      responses:
        "200": {description: The count, content: {application/json: {schema: {$ref: "#/components/schemas/Retry"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/retry:
    post:
      operationId: retryTicket
      summary: Have a failed ticket wait again, with all its attempts
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets:
    post:
      operationId: createTicket
      summary: Give the next number to a new ticket
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketRequest"}}}}
      responses:
        "200": {description: The ticket that has this fingerprint, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        "201": {description: Created, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
    get:
      operationId: listTickets
      summary: List tickets in number order, or export them all
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/cursor"}
        - {$ref: "#/components/parameters/limit"}
        - {name: state, in: query, description: "Only tickets with this state", schema: {type: string}}
        - {name: queue, in: query, description: "Only tickets with this queue", schema: {type: string}}
        - {name: parent, in: query, description: "Only tickets with this parent", schema: {type: string}}
        - {name: group, in: query, description: "Only tickets with this group", schema: {type: string}}
        - {name: label, in: query, description: "Only tickets with this label", schema: {type: string}}
        - {$ref: "#/components/parameters/format"}
        - {$ref: "#/components/parameters/delimiter"}
        - {$ref: "#/components/parameters/columns"}
        - {$ref: "#/components/parameters/states"}
      responses:
        "200": {description: A page or an export, content: {application/json: {schema: {$ref: "#/components/schemas/TicketPage"}}, text/csv: {}, application/jsonl: {}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}:
    get:
      operationId: getTicket
      summary: Read a ticket, or wait for it to finish
      parameters:
        - name: wait
          in: query
          description: How long to wait for it to be done, failed or cancelled
          schema: {$ref: "#/components/schemas/Duration"}
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/complete:
    post:
      operationId: completeTicket
      summary: Finish a claimed ticket
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/fail:
    post:
      operationId: failTicket
      summary: Return a claimed ticket to its place, or fail it if its attempts are spent
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/release:
    post:
      operationId: releaseTicket
      summary: Return a claimed ticket without spending an attempt
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/extend:
    post:
      operationId: extendTicket
      summary: Give a claim its full ttl again
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/tickets/{id}/cancel:
    post:
      operationId: cancelTicket
      summary: End a waiting or claimed ticket
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}}
      responses:
        "200": {description: The ticket, content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/claims:
    post:
      operationId: claimTicket
      summary: Take a queue's lowest-numbered waiting ticket
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/resend_window"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ClaimRequest"}}}}
      responses:
        "200": {description: The claim, content: {application/json: {schema: {$ref: "#/components/schemas/Claim"}}}}
        "204": {description: None came within the wait}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/import:
    post:
      operationId: importTickets
      summary: Check a ledger whole, then add its tickets under their own ids
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
        - {$ref: "#/components/parameters/delimiter"}
        - {$ref: "#/components/parameters/columns"}
        - {$ref: "#/components/parameters/states"}
        - {$ref: "#/components/parameters/encoding"}
        - {$ref: "#/components/parameters/sheet"}
        - {$ref: "#/components/parameters/dry_run"}
      requestBody: {$ref: "#/components/requestBodies/file"}
      responses:
        "200": {description: The counts, content: {application/json: {schema: {$ref: "#/components/schemas/TicketImport"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/purge:
    post:
      operationId: purgeTickets
      summary: Remove old finished tickets; their numbers are never used again
      parameters:
        - {$ref: "#/components/parameters/seq"}
        - {$ref: "#/components/parameters/key"}
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/PurgeRequest"}}}}
      responses:
        "200": {description: The count, content: {application/json: {schema: {$ref: "#/components/schemas/Purge"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/sequences/{seq}/audit:
    get:
      operationId: auditSequence
      summary: Check for gaps, and that counts, indexes and tickets agree
      parameters:
        - {$ref: "#/components/parameters/seq"}
      responses:
        "200": {description: The verdict, content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/caller:
    get:
      operationId: getCaller
      summary: Show the name and role of the caller's key, and the operations that it may use
      responses:
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}}
        default: {$ref: "#/components/responses/problem"}
  /v1/admission:
    get:
      operationId: getAdmission
      summary: Count the requests and connections that this server's limits have turned away
      description: The counts cover every namespace, so a confined key is refused. Each server has its own.
      responses:
        "200":
          description: The counts
          content: {application/json: {schema: {$ref: "#/components/schemas/Admission"}}}
        default: {$ref: "#/components/responses/problem"}
  /healthz:
    get:
      operationId: health
      summary: The process is up
      responses:
        "200": {$ref: "#/components/responses/health"}
        default: {$ref: "#/components/responses/problem"}
    head:
      operationId: healthStatus
      summary: The same, without a body
      responses:
        "200": {description: Up}
        default: {description: Refused}
  /readyz:
    get:
      operationId: ready
      summary: Redis takes a write, enough replicas acknowledge it, and the server is not shutting down
      responses:
        "200": {$ref: "#/components/responses/health"}
        default: {$ref: "#/components/responses/problem"}
    head:
      operationId: readyStatus
      summary: The same, without a body
      responses:
        "200": {description: Ready}
        default: {description: Not ready}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics; the admin listener asks no key for them
      responses:
        "200": {description: The metrics, content: {text/plain: {}}}
        default: {$ref: "#/components/responses/problem"}
  /console:
    get:
      operationId: console
      summary: The operator's page
      responses:
        "200": {description: The page, content: {text/html: {}}}
        default: {$ref: "#/components/responses/problem"}
  /console/{file}:
    get:
      operationId: consoleFile
      summary: A file of that page
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The file, content: {text/css: {}, text/javascript: {}, image/svg+xml: {}}}
        default: {$ref: "#/components/responses/problem"}
  /openapi.yaml:
    get:
      operationId: specification
      summary: This document
      responses:
        "200": {description: This document, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/problem"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "An admin key, a service key or a shopper's JWT. A server with none configured is open."}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    code: {name: code, in: path, required: true, description: "Percent-encoded; case, width, surrounding space and invisible characters are ignored", schema: {type: string}}
    namespace: {name: namespace, in: query, schema: {type: string, default: default}}
    cursor: {name: cursor, in: query, description: The `next` of the previous page, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 100}}
    format: {name: format, in: query, description: "`csv` or `jsonl` streams everything. An export that fails partway breaks the connection; a whole one ends with the trailer Firstcome-Rows.", schema: {type: string}}
    delimiter: {name: delimiter, in: query, description: "One character, or tab, comma, semicolon, pipe or none. An import detects it.", schema: {type: string}}
    columns: {name: columns, in: query, description: "Names for the cells of a file, in place of any header, separated by commas. `-` skips one; unknown names are members of `payload`.", schema: {type: string}}
    states: {name: states, in: query, description: "The file's words for states, as word:state separated by commas", schema: {type: string}}
    encoding: {name: encoding, in: query, description: "A legacy encoding such as cp949. Unicode is detected.", schema: {type: string}}
    sheet: {name: sheet, in: query, description: "The sheet of an xlsx file", schema: {type: string}}
    dry_run: {name: dry_run, in: query, description: "Only check the file", schema: {type: boolean}}
    reason: {name: reason, in: query, description: "Why, for the event; up to 1,024 bytes", schema: {type: string}}
    seq: {name: seq, in: path, required: true, schema: {type: string}}
    key:
      name: Idempotency-Key
      in: header
      description: "Up to 255 bytes, bare or quoted. A repeat gets the first result, with `Idempotent-Replayed: true`."
      schema: {type: string}
    resend_window:
      name: Firstcome-Resend-Window
      in: header
      description: >-
        For how long the request may be sent again, from "100ms" to "24h". A key that would last 24 hours
        then lasts only that long, plus the ttl of the lease or claim that it was granted.
      schema: {type: string}
  requestBodies:
    file:
      description: The file itself, or a form with one file; up to 256 MiB
      content: {"*/*": {schema: {type: string, format: binary}}}
  responses:
    problem:
      description: A refusal or failure. 429 and 503 carry `Retry-After`.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    campaign: {description: The campaign, content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}}
    coupon: {description: The coupon, content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}}
    reservation:
      description: The reservation. Reserving gives 202 while it is waiting.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reservation"}}}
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
        next_opens_at:
          type: string
          format: date-time
          description: With `sold_out` and `limit_reached`, if a later wave could serve the user
        server_time: {type: string, format: date-time, description: With `opens_at` or `next_opens_at`}
    Caller:
      type: object
      required: [name, role, confined, operations]
      properties:
        name: {type: string, description: "The key's name, which events show as their actor"}
        role: {type: string, description: "`admin`, `service`, `support` or `reader`"}
        open: {type: boolean, description: "The server has no credentials, so every caller is an admin"}
        confined: {type: boolean, description: The key may touch only these namespaces and sequences}
        namespaces: {type: array, items: {type: string}}
        sequences: {type: array, items: {type: string}}
        operations:
          type: array
          description: Each is a method and a path of this document, such as `POST /v1/campaigns/{id}/stock`
          items: {type: string}
    Admission:
      type: object
      required: [since, turned_away]
      properties:
        since: {type: string, format: date-time, description: When this server started counting}
        turned_away:
          type: object
          description: Counts by reason, such as `ip_rate` or `work_full`. A reason that has not occurred is absent.
          additionalProperties: {type: integer, format: int64}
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
        stock: {type: integer, format: int64, minimum: 0, description: Not needed with waves or a pool, x-go-type-skip-optional-pointer: false}
        per_user_limit: {type: integer, minimum: 0, default: 1, description: 0 means none, x-go-type-skip-optional-pointer: false}
        opens_at: {type: string, format: date-time}
        closes_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: When the coupons can no longer be redeemed}
        codes: {type: string, default: generated, description: "`generated` or `pool`"}
        public: {type: boolean, default: false, description: Shoppers may ask with their own tokens}
        owner_visible: {type: boolean, description: "Shoppers see their own coupons, though it is not public"}
        name: {type: string, description: "A display name, of up to 256 bytes"}
        metadata: {$ref: "#/components/schemas/Metadata"}
        valid_for: {$ref: "#/components/schemas/Duration"}
        reservation_ttl: {$ref: "#/components/schemas/Duration"}
        waves: {allOf: [{$ref: "#/components/schemas/Waves"}], x-go-type-skip-optional-pointer: false}
        daily: {allOf: [{$ref: "#/components/schemas/Daily"}], x-go-type-skip-optional-pointer: false}
        carry_over: {type: boolean, description: What a wave leaves goes to the next}
        per_user_wave_limit:
          type: integer
          minimum: 0
          description: 0 means none. When it is set, per_user_limit is none by default.
    Metadata: {type: object, description: "Any object, up to 4 KiB and 64 deep. It is returned as sent."}
    Waves:
      type: array
      description: From 1 to 1,000, in order and not overlapping. With generated codes, the stock is their sum.
      items: {$ref: "#/components/schemas/Wave"}
    Wave:
      type: object
      additionalProperties: false
      required: [opens_at, closes_at, stock]
      properties:
        opens_at: {type: string, format: date-time}
        closes_at: {type: string, format: date-time}
        stock: {type: integer, format: int64, minimum: 0}
        taken: {type: integer, format: int64, description: What it has given. It is ignored in a request.}
    CurrentWave:
      type: object
      description: The wave that is open, or else the next
      required: [number, opens_at, closes_at, stock, taken, remaining]
      properties:
        number: {type: integer, description: The first is 1}
        opens_at: {type: string, format: date-time}
        closes_at: {type: string, format: date-time}
        stock: {type: integer, format: int64}
        taken: {type: integer, format: int64}
        remaining: {type: integer, format: int64, description: With what has been carried over}
    Daily:
      type: object
      description: One wave for each local day, in place of `waves`
      additionalProperties: false
      required: [at, zone, days, stock]
      properties:
        at: {type: string, example: "10:00"}
        until: {type: string, example: "12:00", description: By default a wave lasts until the next opens}
        zone: {type: string, example: Asia/Seoul}
        days: {type: integer, minimum: 1, maximum: 1000}
        stock: {type: integer, format: int64, minimum: 1, description: Of each wave}
        from:
          type: string
          format: date-time
          description: >-
            The earliest that the first wave may open; by default now, a later opens_at, or the day of the first wave replaced
    CampaignStatus:
      type: object
      required: [state, remaining, server_time]
      properties:
        name: {type: string}
        state: {type: string}
        remaining: {type: integer, format: int64, description: "With waves, in the open or next one"}
        next_opens_at: {type: string, format: date-time}
        server_time: {type: string, format: date-time}
    CampaignUpdate:
      type: object
      description: >-
        An absent field is kept. Null clears a time, a duration, the name or the metadata. `waves` must repeat unchanged
        the waves that have opened; `daily` keeps them, and replaces the rest.
      additionalProperties: false
      properties:
        paused: {type: boolean, x-go-type-skip-optional-pointer: false}
        public: {type: boolean, x-go-type-skip-optional-pointer: false}
        per_user_limit: {type: integer, minimum: 0, x-go-type-skip-optional-pointer: false}
        opens_at: {type: string, format: date-time, nullable: true}
        closes_at: {type: string, format: date-time, nullable: true}
        expires_at: {type: string, format: date-time, nullable: true}
        owner_visible: {type: boolean, x-go-type-skip-optional-pointer: false}
        name: {type: string, nullable: true}
        metadata: {allOf: [{$ref: "#/components/schemas/Metadata"}], nullable: true}
        valid_for: {allOf: [{$ref: "#/components/schemas/Duration"}], nullable: true}
        reservation_ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], nullable: true}
        waves: {allOf: [{$ref: "#/components/schemas/Waves"}], x-go-type-skip-optional-pointer: false}
        daily: {allOf: [{$ref: "#/components/schemas/Daily"}], x-go-type-skip-optional-pointer: false}
        carry_over: {type: boolean, x-go-type-skip-optional-pointer: false}
        per_user_wave_limit: {type: integer, minimum: 0, x-go-type-skip-optional-pointer: false}
    TopUpRequest:
      type: object
      additionalProperties: false
      description: One of the two is given.
      properties:
        add: {type: integer, format: int64, minimum: 1}
        remove: {type: integer, format: int64, minimum: 1, description: At most what remains}
    Campaign:
      type: object
      description: Always, stock = issued - restocked + reserved + remaining.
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
        owner_visible: {type: boolean}
        name: {type: string}
        metadata: {$ref: "#/components/schemas/Metadata"}
        valid_for: {$ref: "#/components/schemas/Duration"}
        reservation_ttl: {$ref: "#/components/schemas/Duration"}
        reserved: {type: integer, format: int64, x-omitempty: false, x-omitzero: false}
        waitlisted: {type: integer, format: int64, x-omitempty: false, x-omitzero: false}
        waves:
          allOf: [{$ref: "#/components/schemas/Waves"}]
          description: Only when a key reads, creates or updates this one campaign
          x-go-type-skip-optional-pointer: false
        wave_count: {type: integer}
        wave: {allOf: [{$ref: "#/components/schemas/CurrentWave"}], x-go-type-skip-optional-pointer: false}
        carry_over: {type: boolean}
        per_user_wave_limit: {type: integer}
        next_opens_at: {type: string, format: date-time, description: "Of the campaign if scheduled, or a later wave"}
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
        expires_at: {type: string, format: date-time}
        expired: {type: boolean, description: "Once expires_at has passed, whatever its state"}
        wave: {type: integer, description: The number of the wave that gave it}
        name: {type: string, description: "The campaign's. Grants and events leave it out, and the metadata."}
        metadata: {$ref: "#/components/schemas/Metadata"}
        order: {type: string}
        redeemed_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
        restocked: {type: boolean}
        limit_restored: {type: boolean}
    ReserveRequest:
      type: object
      description: >-
        By default ttl is the campaigns' shortest reservation_ttl, or 10m; a shopper cannot set it.
        wait, 30s by default, is the time in line while a campaign is locked.
      additionalProperties: false
      properties:
        user: {type: string}
        campaigns: {type: array, items: {type: string}}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
        waitlist: {type: boolean, description: "Join the list if sold out; for one campaign, with no waves"}
        wait: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
    ConfirmRequest:
      type: object
      description: wait, 30s by default, is the time in line while a campaign is locked.
      additionalProperties: false
      properties:
        wait: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
    ExtendRequest:
      type: object
      additionalProperties: false
      required: [ttl]
      properties:
        ttl: {$ref: "#/components/schemas/Duration"}
    Reservation:
      type: object
      required: [id, state, user, campaigns, created_at]
      properties:
        id: {type: string}
        state: {type: string, description: "`waiting`, `held`, `confirmed`, `released` or `expired`"}
        user: {type: string}
        campaigns: {type: array, items: {type: string}}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: Once it has been held}
        position: {type: integer, format: int64, description: While it is waiting. The first is 1.}
        cause:
          type: string
          description: "Why it expired early: `limit_reached`, `campaign_deleted` or `campaign_expired`"
    ReservationPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Reservation"}}
        next: {type: string}
    Position:
      type: object
      required: [position]
      properties:
        position:
          type: integer
          format: int64
          description: The first is 1. It can be too high by those ahead who have left.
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
        type:
          type: string
          description: >-
            `coupon.` issued, redeemed, unredeemed or revoked; `campaign.` created, updated, stocked or deleted;
            `reservation.` held, waitlisted, offered, extended, confirmed, released, expired or dropped
        at: {type: string, format: date-time}
        mark: {type: string, description: "Tells this event from one that takes its id after a restore"}
        order: {type: string, description: "With `coupon.unredeemed`, the order whose redemption was undone"}
        actor: {type: string, description: "The name of the key that made an administrative change"}
        reason: {type: string, description: "The reason that was given for it"}
        coupon: {allOf: [{$ref: "#/components/schemas/Coupon"}], x-go-type-skip-optional-pointer: false}
        campaign: {allOf: [{$ref: "#/components/schemas/Campaign"}], x-go-type-skip-optional-pointer: false}
        reservation: {allOf: [{$ref: "#/components/schemas/Reservation"}], x-go-type-skip-optional-pointer: false}
    EventPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {type: string, description: Present when the page is full}
    LeaseRequest:
      type: object
      description: >-
        By default ttl is 10s and wait is 0s. The lease is lost max_hold after its grant, whatever is renewed.
        Its keys stay taken for min_hold after its grant, even if it is released.
      additionalProperties: false
      properties:
        keys: {type: array, items: {type: string}, description: Exclusive. A request needs at least one key of some kind.}
        shared: {type: array, items: {type: string}, description: Held together with other readers}
        permits: {type: array, items: {$ref: "#/components/schemas/Permit"}}
        max_hold: {$ref: "#/components/schemas/Duration"}
        min_hold: {$ref: "#/components/schemas/Duration"}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
        wait: {$ref: "#/components/schemas/Duration"}
        owner: {type: string, description: A label for operators; by default the caller's address}
        parent: {type: string, description: The id of a lease to nest in}
    Permit:
      type: object
      additionalProperties: false
      required: [key, weight, limit]
      properties:
        key: {type: string}
        weight: {type: integer, description: From 1 to the limit}
        limit: {type: integer, description: "While the key is in use, another limit is a conflict"}
    BreakRequest:
      type: object
      additionalProperties: false
      required: [key, token]
      properties:
        key: {type: string}
        token: {type: integer, format: int64, description: "The holder's, as the lock shows it"}
        force: {type: boolean, description: "Pass the key on at once, which risks two holders"}
    Break:
      type: object
      required: [within]
      properties:
        within: {$ref: "#/components/schemas/Duration"}
        warning: {type: string, description: What force has risked}
    Holder:
      type: object
      required: [owner, token, mode, since, held_for, ttl]
      properties:
        owner: {type: string}
        token: {type: integer, format: int64}
        mode: {type: string, description: "exclusive, shared or permit"}
        weight: {type: integer, format: int64}
        since: {type: string, format: date-time}
        held_for: {$ref: "#/components/schemas/Duration"}
        ttl: {$ref: "#/components/schemas/Duration"}
        broken: {type: boolean, description: It cannot be renewed}
        released: {type: boolean, description: It only waits out its min_hold}
    Lock:
      type: object
      description: Its owner, token and ttl are those of its first holder.
      required: [key, held, waiting, queue]
      properties:
        key: {type: string}
        held: {type: boolean}
        owner: {type: string}
        token: {type: integer, format: int64}
        ttl: {$ref: "#/components/schemas/Duration"}
        holders: {type: array, description: "Up to 1,000, or 5 in a list", items: {$ref: "#/components/schemas/Holder"}}
        used: {type: integer, format: int64, description: "The number of readers, or the weight of the permits held"}
        limit: {type: integer, format: int64}
        waiting: {type: integer, format: int64, description: The length of the queue}
        queue: {type: array, description: The head of the queue, items: {$ref: "#/components/schemas/Waiter"}}
    Waiter:
      type: object
      required: [owner, waited]
      properties:
        owner: {type: string}
        waited: {$ref: "#/components/schemas/Duration"}
        mode: {type: string}
        weight: {type: integer, format: int64}
    LockPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        next: {type: string}
    JSON: {description: "Any JSON, up to 256 KiB and 64 deep", nullable: true, x-omitempty: false, x-omitzero: true}
    SequenceSpec:
      type: object
      additionalProperties: false
      properties:
        prefix: {type: string, description: "T by default", x-go-type-skip-optional-pointer: false}
        start: {type: integer, format: int64, description: "1 by default", x-go-type-skip-optional-pointer: false}
        max_attempts: {type: integer, description: "3 by default; 0 means no limit", x-go-type-skip-optional-pointer: false}
        backoff: {allOf: [{$ref: "#/components/schemas/Backoff"}], x-go-type-skip-optional-pointer: false}
        digits: {type: integer, minimum: 0, maximum: 12, description: Pads numbers with zeros to this many}
    Backoff:
      type: object
      description: >-
        A failed or lapsed ticket waits `initial`, doubling with each attempt up to `max`, and up to a quarter more at
        random. `max` is by default 1h.
      additionalProperties: false
      required: [initial]
      properties:
        initial: {$ref: "#/components/schemas/Duration"}
        max: {$ref: "#/components/schemas/Duration"}
    SequenceUpdate:
      type: object
      description: An absent field is kept, and a null backoff is cleared.
      additionalProperties: false
      properties:
        max_attempts: {type: integer, description: 0 means no limit, x-go-type-skip-optional-pointer: false}
        backoff: {allOf: [{$ref: "#/components/schemas/Backoff"}], nullable: true}
    RetryRequest:
      type: object
      description: Each field that is given narrows the failed tickets that are retried.
      additionalProperties: false
      properties:
        queue: {type: string}
        parent: {type: string}
        label: {type: string}
        group: {type: string}
    Retry:
      type: object
      required: [retried]
      properties:
        retried: {type: integer, format: int64}
    Counts:
      type: object
      required: [waiting, claimed, done, failed, cancelled]
      properties:
        waiting: {type: integer, format: int64}
        claimed: {type: integer, format: int64}
        done: {type: integer, format: int64}
        failed: {type: integer, format: int64}
        cancelled: {type: integer, format: int64}
    Queue:
      type: object
      required: [name, counts, workers]
      properties:
        name: {type: string}
        counts: {$ref: "#/components/schemas/Counts"}
        workers: {type: integer, format: int64, description: "Claims waiting for a ticket"}
        delayed: {type: integer, format: int64, description: Waiting tickets whose time has not come}
        blocked: {type: integer, format: int64, description: Waiting tickets behind another of their group}
    Sequence:
      type: object
      required: [id, prefix, start, max_attempts, created_at, next, gaps, purged, counts, queues]
      properties:
        id: {type: string}
        prefix: {type: string}
        start: {type: integer, format: int64}
        max_attempts: {type: integer}
        backoff: {allOf: [{$ref: "#/components/schemas/Backoff"}], x-go-type-skip-optional-pointer: false}
        digits: {type: integer}
        created_at: {type: string, format: date-time}
        next: {type: integer, format: int64, description: "The next ticket's number"}
        gaps: {type: integer, format: int64, description: "Numbers that imports left unused"}
        purged: {type: integer, format: int64}
        counts: {$ref: "#/components/schemas/Counts"}
        queues: {type: array, items: {$ref: "#/components/schemas/Queue"}}
    TicketRequest:
      type: object
      additionalProperties: false
      properties:
        queue: {type: string, description: "`default` by default"}
        payload: {$ref: "#/components/schemas/JSON"}
        parent: {type: string}
        labels: {type: array, items: {type: string}}
        group: {type: string, description: It is claimed only once its group's earlier tickets are done or cancelled}
        delay: {$ref: "#/components/schemas/Duration"}
        not_before: {type: string, format: date-time, description: In place of delay}
        state: {type: string, description: "`waiting` by default"}
        fingerprint: {type: array, items: {type: string}, description: "Same content, same ticket"}
    Ticket:
      type: object
      required: [id, number, state, queue, attempts, created_at, updated_at]
      properties:
        id: {type: string}
        number: {type: integer, format: int64}
        state: {type: string, description: "`waiting`, `claimed`, `done`, `failed` or `cancelled`"}
        queue: {type: string}
        parent: {type: string}
        labels: {type: array, items: {type: string}}
        payload: {$ref: "#/components/schemas/JSON"}
        result: {$ref: "#/components/schemas/JSON"}
        group: {type: string}
        error: {type: string, description: "The text of its latest failure, until it is done"}
        not_before: {type: string, format: date-time, description: The earliest that a delayed ticket can be claimed}
        traceparent:
          type: string
          description: The W3C trace context of the call that created the ticket, if that call was traced
          x-go-name: TraceParent
        attempts: {type: integer}
        worker: {type: string}
        claimed_until: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    TicketPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Ticket"}}
        next: {type: string}
    ClaimRequest:
      type: object
      description: By default ttl is 30s and wait is 0s.
      additionalProperties: false
      properties:
        queue: {type: string}
        worker: {type: string, description: "A label for operators"}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], x-go-type-skip-optional-pointer: false}
        wait: {$ref: "#/components/schemas/Duration"}
    Claim:
      type: object
      required: [ticket, claim, ttl]
      properties:
        ticket: {$ref: "#/components/schemas/Ticket"}
        claim: {type: string, description: "A secret that completes, fails, releases or extends it"}
        ttl: {$ref: "#/components/schemas/Duration"}
    TicketAction:
      type: object
      additionalProperties: false
      properties:
        claim: {type: string, description: "Not for cancel"}
        error: {type: string, description: "Only for fail: up to 4 KiB of plain text, which the ticket shows"}
        final: {type: boolean, description: "Only for fail: no attempt follows"}
        delay: {allOf: [{$ref: "#/components/schemas/Duration"}], description: "For fail, in place of the backoff; for release"}
        result: {$ref: "#/components/schemas/JSON"}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], description: "Only for extend", x-go-type-skip-optional-pointer: false}
    TicketImport:
      type: object
      required: [rows, superseded, added, unchanged, purged, gaps, gap_ranges, next]
      properties:
        rows: {type: integer, format: int64}
        superseded: {type: integer, format: int64, description: "Rows whose id has a later row"}
        added: {type: integer, format: int64}
        unchanged: {type: integer, format: int64}
        purged: {type: integer, format: int64, description: "Rows whose numbers were purged"}
        gaps: {type: integer, format: int64}
        gap_ranges: {type: array, items: {type: string}, description: "The first 100 runs of missing numbers"}
        next: {type: integer, format: int64, description: "The next ticket's number"}
        counts: {$ref: "#/components/schemas/Counts"}
        first: {type: string, description: "The file's lowest id"}
        last: {type: string, description: "The file's highest id"}
        header_line: {type: integer}
        id_column: {type: string, description: "The column that gave the ids"}
        state_column: {type: string, description: "The column that gave the states"}
        sheet: {type: string}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedLine"}}
        notes: {type: array, items: {type: string}, description: "Other sheets, hidden rows and the like"}
    PurgeRequest:
      type: object
      additionalProperties: false
      required: [before]
      properties:
        before: {type: string, format: date-time}
    Purge:
      type: object
      required: [purged]
      properties:
        purged: {type: integer, format: int64}
    CodeImport:
      type: object
      required: [added, duplicates, rejected, problems]
      properties:
        added: {type: integer, format: int64}
        duplicates: {type: integer, format: int64, description: "Repeated in the file, or in the namespace already"}
        rejected: {type: integer, format: int64}
        problems: {type: array, items: {$ref: "#/components/schemas/LineProblem"}, description: "The first 1,000"}
        header_line: {type: integer}
        column: {type: integer, description: "The number, from 1, of the column that was read"}
        heading: {type: string, description: "That column's cell in the header"}
        sheet: {type: string}
        preview: {type: array, items: {type: string}, description: "The first few codes"}
        last: {type: array, items: {type: string}, description: "The last few codes"}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedLine"}}
        notes: {type: array, items: {type: string}, description: "Other sheets, hidden rows and the like"}
    SkippedLine:
      type: object
      description: A line above the header, which was taken for a title
      required: [line, text]
      properties:
        line: {type: integer}
        text: {type: string}
    LineProblem:
      type: object
      required: [line, reason]
      properties:
        line: {type: integer}
        reason: {type: string}
    Withdrawal:
      type: object
      required: [withdrawn]
      properties:
        withdrawn: {type: integer, format: int64}
    RedeemRequest:
      type: object
      additionalProperties: false
      required: [order]
      properties:
        order: {type: string}
        user: {type: string, description: "If given, it must be the coupon's"}
    RevokeRequest:
      type: object
      additionalProperties: false
      properties:
        restock: {type: boolean, description: "Put one unit back on offer, under a new code"}
        restore_limit: {type: boolean, description: "Stop the coupon from counting against its user's limit"}
    TrimRequest:
      type: object
      additionalProperties: false
      required: [through]
      properties:
        through: {type: string, description: "The id of the last event to drop"}
    Trim:
      type: object
      required: [trimmed]
      properties:
        trimmed: {type: integer, format: int64}
    SequencePage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Sequence"}}
        next: {type: string}
