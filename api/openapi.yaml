openapi: 3.0.3
info:
  title: firstcome
  version: "1"
  license: {name: MIT}
  description: |
    firstcome hands out scarce things in the order in which they were asked for: locks, coupons and numbered
    tickets. Any server on the same Redis can answer any request.

    ## Credentials and roles

    Send `Authorization: Bearer` with a key or a shopper's JWT. A key has the role `reader`, `support`, `service` or
    `admin`, and a JWT has the role `shopper`. Each operation lists the roles that it accepts, in its description and
    in `x-roles`. The role `anyone` means that it needs no credential. A key can also be confined to some namespaces
    and sequences. A server with no credentials configured takes every caller for an admin. A server's admin
    listener accepts only admin keys.

    ## Values

    - A request's body is a JSON object of up to 512 KiB, or 16 KiB from a shopper. An unknown field is refused.
      An operation that lists no body accepts only an empty one, or `{}`.
    - A query parameter that the operation does not list is refused, unless it starts with `_` and the method is GET
      or HEAD. So is one that is given twice, unless it is a list.
    - A time is RFC 3339 with an offset, such as `2030-03-01T10:00:00+09:00`.
    - A duration is a string, such as `30s`, `1m30s` or `9.998s`.
    - Names and other text are UTF-8 with no control characters. Their limits count bytes.
    - A response leaves out an optional field that is empty, zero or false.
    - Later releases may add fields, states and error codes to responses, so a client must tolerate unknown ones.

    ## Lists

    A list answers with `items`, and with `next` if there may be more. Pass `next` as `cursor` until it is absent.
    A page before the last can be short or empty.

    ## Waiting

    A request with a `wait` keeps its connection open for up to that long, and at most for an hour. Set your client's
    timeout a few seconds above it.

    ## Retrying

    Where an operation takes an `Idempotency-Key`, make one key for each thing that you want done, and send the same
    key with every attempt. The request then takes effect once. Without a key, a retry can issue a second coupon,
    create a second ticket or take a second claim. An operation that takes no key is safe to repeat as it is.

    ## Tracing

    Any request may carry a W3C `traceparent` header. A server that traces continues the trace of a caller with a key.
    It only links to the trace of a shopper or of a caller with no credential. A malformed value is ignored.

    ## Errors

    An error is an RFC 9457 problem, sent as `application/problem+json`. Act on its `code`, which is stable.
    Its `detail` is for people, and may change.

    Any operation can give these codes:

    | Code | Status | Retry | Meaning |
    |---|---|---|---|
    | `invalid` | 400 | no | An input is wrong. `field` names it. |
    | `unauthenticated` | 401 | no | The credential is missing, unknown or expired. |
    | `forbidden` | 403 | no | The credential does not allow this request. |
    | `method_not_allowed` | 405 | no | The path does not take this method. |
    | `too_large` | 413 | no | The body, a file or a field is over its limit. |
    | `throttled` | 429 | yes | This address or user has sent too many requests. |
    | `internal` | 500 | maybe | The server failed unexpectedly. The request may have taken effect. |
    | `overloaded` | 503 | yes | The server is too busy. This attempt did nothing. |
    | `unavailable` | 503 | yes | Redis is down or full, or the server is stopping. This attempt did nothing. |
    | `outcome_unknown` | 503 | yes | The request may have taken effect, wholly or in part. |
    | `not_durable` | 503 | yes | Redis would lose writes in a crash, and needs other settings. Nothing was done. |
    | `rewound` | 409 | maybe | Redis has lost writes, so coupons or tickets are stopped until an admin accepts that. |

    An operation gives one of these only if its description lists it after "Errors":

    | Code | Status | Retry | Meaning |
    |---|---|---|---|
    | `not_found` | 404 | no | Something that the request names does not exist. An unknown path gives this too. |
    | `busy` | 409 | maybe | The wait ended before the request's turn came. Nothing was granted. |
    | `not_open` | 409 | maybe | The campaign or its next wave opens at `opens_at`. |
    | `paused` | 409 | maybe | The campaign is paused. |
    | `sold_out` | 409 | maybe | No stock is left. If a later wave has some, it opens at `next_opens_at`. |
    | `limit_reached` | 409 | maybe | The user is at a limit. A wave that could serve them opens at `next_opens_at`. |
    | `closed` | 409 | no | The campaign has closed or expired, or its last wave has closed. |
    | `already_redeemed` | 409 | no | An order has redeemed the coupon. |
    | `revoked` | 409 | no | The coupon is revoked. |
    | `expired` | 409 | no | The coupon has expired, or the reservation has expired or been released. |
    | `conflict` | 409 | maybe | The request does not fit what is stored. The operation's description says when. |
    | `lock_order` | 409 | no | A nested lease goes against the order of locks, or does not fit beside a sibling. |
    | `lease_lost` | 409 | no | The lease or claim has ended. Stop the work that it protected. |
    | `cursor_expired` | 410 | no | The events after the cursor were trimmed or lost. |
    | `stale` | 412 | no | The campaign has changed since the version in `If-Match`. Read it, and decide again. |
    | `key_reused` | 422 | no | The idempotency key was used for a different request. |

    - **yes**: wait for the seconds in `Retry-After`, then send the same request with the same idempotency key.
      Do the same when no response arrives.
    - **maybe**: the same request can succeed once something has changed, so your application decides. Keep the key.
    - **no**: do not send the request again unchanged.
servers: [{url: /, description: The server that serves this document. Give a generated client your server's address.}]
security: [{bearer: []}, {}]
tags:
  - name: Campaigns
    description: A campaign has a stock of coupons, a limit for each user, and optional opening times or waves.
  - name: Codes
    description: A campaign whose `codes` is `pool` hands out codes that you import, in the order of the file.
  - name: Coupons
    description: A coupon is one unit of a campaign, issued to a user under a code that is unique in its namespace.
  - name: Reservations
    description: A reservation keeps a unit of stock while someone pays, or a place on a waiting list.
  - name: Events
    description: Each change to a campaign, coupon or reservation adds an event to its namespace's feed.
  - name: Locks
    description: >-
      A lease holds one or more lock keys until it is released or its `ttl` runs out. Waiters are served in the order
      of their arrival.
  - name: Sequences
    description: >-
      A sequence numbers its tickets without gaps, and holds their queues. Sequences belong to no namespace.
  - name: Tickets
    description: >-
      A ticket is a numbered record. A worker claims it from a queue, and then completes, fails or releases it.
  - name: Server
    description: These operations show the server's health, metrics and files, and what a key may do.
paths:
  /v1/campaigns:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listCampaigns
      tags: [Campaigns]
      summary: List campaigns
      description: |
        Lists the namespace's campaigns in the order of their ids, at most 250 to a page. A shopper sees only public
        campaigns.

        Roles: shopper, reader, support, service, admin.
      x-roles: [shopper, reader, support, service, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of campaigns.
          content: {application/json: {schema: {$ref: "#/components/schemas/CampaignPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    put:
      operationId: createCampaign
      tags: [Campaigns]
      summary: Create a campaign
      description: |
        Creates a campaign under the id that you choose. Repeating the request changes nothing. If the id exists with
        other settings, the error is `conflict`.

        Roles: admin.

        Errors: `conflict`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/Reason"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CampaignSpec"}}}
      responses:
        "200":
          description: The campaign already existed with these settings.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        "201":
          description: The new campaign.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: getCampaign
      tags: [Campaigns]
      summary: Get a campaign
      description: |
        Returns a campaign's settings and counts. To a shopper, a campaign that is not public is `not_found`. They do
        not see its `waves`, `version` or `lock_owner`.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      responses:
        "200":
          description: The campaign.
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateCampaign
      tags: [Campaigns]
      summary: Pause, resume or change a campaign
      description: |
        Changes the settings that the body gives, and keeps the others. A repeat with the same idempotency key does
        not undo a later change. To change the stock, use `topUp`.

        Roles: admin.

        Errors: `not_found`, `stale`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Reason"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/CampaignUpdate"}}}
      responses:
        "200":
          description: The campaign after the change.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteCampaign
      tags: [Campaigns]
      summary: Delete a campaign
      description: |
        Deletes a campaign with its coupons and codes, and ends its reservations. Its events stay in the feed. A
        repeat with the same idempotency key spares a new campaign of the same id.

        Deleting a pool forgets which codes were issued, so importing its file again would issue them again.

        Roles: admin.

        Errors: `not_found`, `stale`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Reason"
      responses:
        "204":
          description: The campaign is deleted.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/status:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: getCampaignStatus
      tags: [Campaigns]
      summary: Get a public campaign's status
      description: |
        Returns what a shop's page needs for a countdown. The server answers from one read of Redis for half a second,
        so a crowd can poll this. A campaign that is not public gives `not_found`. A server started with
        `--public-status` asks for no credential here.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      responses:
        "200":
          description: The status.
          headers:
            Cache-Control:
              description: It is `private, max-age=1`, or `public, max-age=1` with `--public-status`.
              required: true
              schema: {type: string}
          content: {application/json: {schema: {$ref: "#/components/schemas/CampaignStatus"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/stock:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: topUp
      tags: [Campaigns]
      summary: Add or remove stock
      description: |
        Changes a campaign's stock. If the campaign has waves, this changes the open wave, or else the next one. A
        pool without waves refuses it, because its stock is its codes.

        Roles: admin.

        Errors: `not_found`, `stale`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/Reason"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TopUpRequest"}}}
      responses:
        "200":
          description: The campaign after the change.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/codes:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: importCodes
      tags: [Codes]
      summary: Import codes into a pool
      description: |
        Appends the codes of a text, CSV, JSON Lines or xlsx file to a pool. Codes that the namespace already has are
        skipped, so importing a file again adds nothing. A file that can be read in two ways adds nothing, and the
        error's `field` is the parameter that decides. Do a dry run first, and read its report.

        Roles: admin.

        Errors: `not_found`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: column
          in: query
          description: >-
            Takes this column and ignores the others: a heading, a number from 1, or a letter. It is needed if the file
            has more than codes and row numbers.
          schema: {type: string}
        - name: verbatim
          in: query
          description: Takes every row as it is, even one that is odd or looks damaged.
          schema: {type: boolean}
        - name: skip_odd
          in: query
          description: >-
            Leaves out the odd rows, such as a total, and lists them in `skipped`. Without this or `verbatim`, an odd
            row stops the import.
          schema: {type: boolean}
        - name: header
          in: query
          description: Whether the first row is a header. It is needed only if the server cannot tell.
          schema: {type: boolean}
        - $ref: "#/components/parameters/Sheet"
        - $ref: "#/components/parameters/Encoding"
        - $ref: "#/components/parameters/ImportDelimiter"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/Reason"
      requestBody: {$ref: "#/components/requestBodies/File"}
      responses:
        "200":
          description: What was read and added.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/CodeImport"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: exportCodes
      tags: [Codes]
      summary: Export a pool's unissued codes
      description: |
        Streams the codes in the order in which they would be issued, as CSV by default. `importCodes` reads
        either format back unchanged.

        Roles: reader, admin.

        Errors: `not_found`.
      x-roles: [reader, admin]
      parameters:
        - $ref: "#/components/parameters/ExportFormat"
      responses:
        "200":
          description: The codes.
          headers:
            Content-Disposition: {$ref: "#/components/headers/ContentDisposition"}
            Trailer: {$ref: "#/components/headers/Trailer"}
            X-Content-Type-Options: {$ref: "#/components/headers/ContentTypeOptions"}
          content:
            text/csv: {schema: {type: string, format: binary}}
            application/jsonl: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: withdrawCodes
      tags: [Codes]
      summary: Withdraw all of a pool's unissued codes
      description: |
        Removes the unissued codes, apart from those that held reservations need, and returns them. Issued coupons stay
        valid. A repeat with the same idempotency key returns the same codes, and spares those imported since.

        Roles: admin.

        Errors: `not_found`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Reason"
      responses:
        "200":
          description: The codes that were removed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Withdrawal"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/codes/{code}:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/CouponCode"
      - $ref: "#/components/parameters/Namespace"
    delete:
      operationId: withdrawCode
      tags: [Codes]
      summary: Withdraw one unissued code
      description: |
        Removes one code from a pool. The pool's last code takes its place in the order. The error is `conflict` if
        the code has been issued, or if reservations need every code that is left.

        Roles: admin.

        Errors: `not_found`, `conflict`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Reason"
      responses:
        "200":
          description: The campaign after the change.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Campaign"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/lock:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: lockCampaign
      tags: [Campaigns]
      summary: Lock a campaign
      description: |
        Takes a campaign's lock. Until the lease ends, requests for the campaign's coupons wait in line, in the order
        of their arrival. Keep the lease with `renewLease`, and end it with `releaseLease`. Repeating the idempotency
        key of a lease that has ended gives `lease_lost`.

        Roles: admin.

        Errors: `not_found`, `busy`, `lease_lost`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/CampaignLockRequest"}}}
      responses:
        "201":
          description: The lease. Its one token is under the campaign's id.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/coupons:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listCoupons
      tags: [Coupons]
      summary: List or export a campaign's coupons
      description: |
        Lists the coupons in the order of their ranks. With `format`, it streams them all as a file instead, and
        `cursor` and `limit` do not apply.

        Roles: reader, admin.

        Errors: `not_found`.
      x-roles: [reader, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/ExportFormat"
        - $ref: "#/components/parameters/CouponState"
      responses:
        "200":
          description: A page of coupons, or the file.
          headers:
            Content-Disposition: {$ref: "#/components/headers/ContentDisposition"}
            Trailer: {$ref: "#/components/headers/Trailer"}
            X-Content-Type-Options: {$ref: "#/components/headers/ContentTypeOptions"}
          content:
            application/json: {schema: {$ref: "#/components/schemas/CouponPage"}}
            text/csv: {schema: {type: string, format: binary}}
            application/jsonl: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/audit:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: auditCampaign
      tags: [Campaigns]
      summary: Audit a campaign
      description: |
        Checks a campaign's counts, coupons, reservations and events against each other. It can run while the campaign
        is issuing. If the campaign is replaced or its events are trimmed meanwhile, the error is `conflict`; run it
        again.

        Roles: reader, admin.

        Errors: `not_found`, `conflict`.
      x-roles: [reader, admin]
      responses:
        "200":
          description: The findings. The status is 200 even if `ok` is false.
          content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/campaigns/{id}/history:
    parameters:
      - $ref: "#/components/parameters/CampaignID"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listCampaignHistory
      tags: [Events]
      summary: List a campaign's administrative events
      description: |
        Lists, newest first, the latest 100 changes to the campaign, and the latest 100 revocations and undone
        redemptions of its coupons. An import or withdrawal of many codes appears once, as its last event. Events that
        have been trimmed from the feed are left out.

        Roles: reader, service, admin.

        Errors: `not_found`.
      x-roles: [reader, service, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of events.
          content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/coupons:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: issue
      tags: [Coupons]
      summary: Issue coupons to a user
      description: |
        Issues one coupon from each of the campaigns, or none at all. A refusal names its campaign. A shopper can ask
        only for themselves. To them a private campaign is `not_found`, and one with a `reservation_ttl` is `forbidden`.
        While a campaign is locked, the request waits in line.

        The idempotency key belongs to the user and lasts as long as the coupon, so use a new key for each wave. A
        repeat shows the coupons as they are now. The error is `conflict` if the Go library's `IssueWith` is using the
        key. A key with which a shopper has won gives `key_reused` to any other caller.

        The body can be left out only by a shopper who names the campaigns in the query.

        Roles: shopper, service, admin.

        Errors: `not_found`, `closed`, `not_open`, `paused`, `limit_reached`, `sold_out`, `busy`, `conflict`,
        `key_reused`.
      x-roles: [shopper, service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: campaign
          in: query
          description: A campaign's id, in place of `campaigns` in the body. Repeat the parameter for several.
          schema: {type: array, items: {type: string}}
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/IssueRequest"}}}
      responses:
        "201":
          description: The coupons.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listUserCoupons
      tags: [Coupons]
      summary: List a user's coupons
      description: |
        Lists the coupons of the newest campaign first, and within a campaign the newest coupon first. A shopper sees
        their own coupons of campaigns that are `public` or `owner_visible`, except pending ones.

        Roles: shopper, reader, support, service, admin.
      x-roles: [shopper, reader, support, service, admin]
      parameters:
        - name: user
          in: query
          description: The user. It is required with a key. A shopper can leave it out.
          schema: {type: string}
        - $ref: "#/components/parameters/CouponState"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of coupons.
          content: {application/json: {schema: {$ref: "#/components/schemas/CouponPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/coupons/{code}:
    parameters:
      - $ref: "#/components/parameters/CouponCode"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: getCoupon
      tags: [Coupons]
      summary: Find a coupon by its code
      description: |
        Returns the coupon, whichever campaign of the namespace it is from. A shopper gets `not_found` for any coupon
        that `listUserCoupons` would not show them.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      responses:
        "200":
          description: The coupon.
          content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/coupons/{code}/redeem:
    parameters:
      - $ref: "#/components/parameters/CouponCode"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: redeem
      tags: [Coupons]
      summary: Redeem a coupon
      description: |
        Spends a coupon on an order. Redeeming it again for the same order succeeds and changes nothing. Another order
        gets `already_redeemed`. The error is `conflict` if the coupon is pending, or if the redemption that this
        idempotency key made has been undone.

        Roles: service, admin.

        Errors: `not_found`, `already_redeemed`, `revoked`, `expired`, `conflict`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RedeemRequest"}}}
      responses:
        "200":
          description: The redeemed coupon.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/coupons/{code}/unredeem:
    parameters:
      - $ref: "#/components/parameters/CouponCode"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: unredeem
      tags: [Coupons]
      summary: Undo a redemption
      description: |
        Makes a coupon usable again after its order was cancelled. It undoes only the redemption of the order that you
        name. If another order has the coupon, the error is `already_redeemed`. Repeating the latest undoing succeeds
        and changes nothing. A pending coupon gives `conflict`.

        Roles: support, service, admin.

        Errors: `not_found`, `already_redeemed`, `revoked`, `conflict`, `key_reused`.
      x-roles: [support, service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Reason"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RedeemRequest"}}}
      responses:
        "200":
          description: The coupon as it is now.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/coupons/{code}/revoke:
    parameters:
      - $ref: "#/components/parameters/CouponCode"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: revoke
      tags: [Coupons]
      summary: Revoke a coupon
      description: |
        Ends a coupon for good. Its code is never issued again. A redeemed coupon must be unredeemed first. You can
        revoke a coupon again to ask for `restock` or `restore_limit` later, and each applies only once.

        Roles: support, admin.

        Errors: `not_found`, `already_redeemed`, `key_reused`.
      x-roles: [support, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Reason"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/RevokeRequest"}}}
      responses:
        "200":
          description: The revoked coupon.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Coupon"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/position:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: getPosition
      tags: [Coupons]
      summary: Get a waiting request's place in line
      description: |
        Finds an `issue` request that is waiting for a locked campaign, by its user and idempotency key. The error is
        `not_found` once that request has left the line.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: The idempotency key of the waiting request.
          schema: {type: string}
        - name: user
          in: query
          description: The user of the waiting request. It is required with a key. A shopper can leave it out.
          schema: {type: string}
      responses:
        "200":
          description: The place in line.
          content: {application/json: {schema: {$ref: "#/components/schemas/Position"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reservations:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: reserve
      tags: [Reservations]
      summary: Reserve stock, or join a waiting list
      description: |
        Keeps one unit of each of the campaigns for the user, or none at all. It makes the same checks as `issue`, and
        waits in the same line. The coupons get their codes from `confirmReservation`. A shopper can reserve only for
        themselves, in public campaigns that have a `reservation_ttl`.

        The idempotency key belongs to the user, and lasts until 24 hours after the reservation has finished. A repeat
        shows the reservation as it is now, so check its `state`, and use a new key to try again after it has expired.

        Roles: shopper, service, admin.

        Errors: `not_found`, `closed`, `not_open`, `paused`, `limit_reached`, `sold_out`, `busy`, `conflict`,
        `key_reused`.
      x-roles: [shopper, service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReserveRequest"}}}
      responses:
        "201":
          description: The reservation. It is `held`, unless this is a repeat and it has finished since.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Reservation"}}}
        "202":
          description: The reservation is `waiting` on the list, at its `position`.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Reservation"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listReservations
      tags: [Reservations]
      summary: List a user's or a campaign's reservations
      description: |
        With `user`, it lists that user's reservations, newest first. With only `campaign`, it lists the held ones,
        then the waiting list in order, then the finished ones. A caller with a key must give one of the two. A
        shopper sees only their own, in campaigns that are `public` or `owner_visible`. A page has at most 250.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      parameters:
        - name: user
          in: query
          description: Only this user's reservations are returned.
          schema: {type: string}
        - name: campaign
          in: query
          description: Only this campaign's reservations are returned.
          schema: {type: string}
        - name: state
          in: query
          description: Only reservations in this state are returned.
          schema: {type: string, enum: [waiting, held, confirmed, released, expired]}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of reservations.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReservationPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reservations/{id}:
    parameters:
      - $ref: "#/components/parameters/ReservationID"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: getReservation
      tags: [Reservations]
      summary: Get a reservation, or wait for it to change
      description: |
        Returns a reservation, which is kept for 24 hours after it has finished. To learn of an offer from the waiting
        list, poll with `wait=30s&seen=waiting`. A shopper gets `not_found` for any reservation that
        `listReservations` would not show them.

        Roles: shopper, reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [shopper, reader, support, service, admin]
      parameters:
        - name: wait
          in: query
          description: >-
            How long to wait for its state or its deadline to change. A change of position does not end the wait. By
            default there is no wait.
          schema: {$ref: "#/components/schemas/Duration"}
        - name: seen
          in: query
          description: The state that you last saw. If the reservation has another, the answer comes at once.
          schema: {type: string}
      responses:
        "200":
          description: The reservation, whether or not it has changed.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reservation"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: releaseReservation
      tags: [Reservations]
      summary: Release a reservation
      description: |
        Gives the units back, or leaves the waiting list. It also succeeds if the reservation has expired or been
        released already. A confirmed one gives `conflict`. A shopper can release only their own.

        Roles: shopper, support, service, admin.

        Errors: `not_found`, `conflict`.
      x-roles: [shopper, support, service, admin]
      parameters:
        - $ref: "#/components/parameters/Reason"
      responses:
        "204":
          description: The reservation holds nothing any more.
        default: {$ref: "#/components/responses/Error"}
  /v1/reservations/{id}/confirm:
    parameters:
      - $ref: "#/components/parameters/ReservationID"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: confirmReservation
      tags: [Reservations]
      summary: Confirm a reservation
      description: |
        Issues a held reservation's coupons, even if a campaign has paused or closed since. Confirming again returns
        the same coupons; one whose campaign has been deleted since is `revoked`, and has no code. A reservation that
        has expired or been released, or whose campaign was deleted while it was held, gives `expired`. One that is
        still waiting gives `conflict`.

        Roles: service, admin.

        Errors: `not_found`, `expired`, `conflict`, `busy`.
      x-roles: [service, admin]
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/ConfirmRequest"}}}
      responses:
        "200":
          description: The coupons.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Grant"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/reservations/{id}/extend:
    parameters:
      - $ref: "#/components/parameters/ReservationID"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: extendReservation
      tags: [Reservations]
      summary: Extend a reservation
      description: |
        Holds a reservation until `ttl` from now, unless it already lasts longer. A reservation can be held for 24
        hours in all, and never past the `expires_at` of a campaign, so read the deadline in the reply. One that is
        waiting or confirmed gives `conflict`.

        Roles: service, admin.

        Errors: `not_found`, `expired`, `conflict`.
      x-roles: [service, admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExtendRequest"}}}
      responses:
        "200":
          description: The reservation, with its deadline.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reservation"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listEvents
      tags: [Events]
      summary: Read the feed of events
      description: |
        Returns the namespace's events, oldest first. To follow the feed, store the `id` and `mark` of the last event
        that you handled, and pass them as `after` and `mark`, with a `wait`.

        Roles: reader, service, admin.

        Errors: `cursor_expired`.
      x-roles: [reader, service, admin]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - name: after
          in: query
          description: >-
            The `id` of the last event that you handled, or `0` if there is none. If you leave it out, the oldest
            event that is kept comes first.
          schema: {type: string}
        - name: mark
          in: query
          description: >-
            That event's `mark`. If the feed has another event under that id, as after a restore, the error is
            `cursor_expired`.
          schema: {type: string}
        - name: cursor
          in: query
          description: The `next` of the previous page. It takes the place of `after`.
          schema: {type: string}
        - name: wait
          in: query
          description: How long to wait if there is no event yet. By default there is no wait.
          schema: {$ref: "#/components/schemas/Duration"}
      responses:
        "200":
          description: The next events. There are none if the wait ended first.
          content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/events/trim:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: trimEvents
      tags: [Events]
      summary: Trim old events
      description: |
        Drops the oldest events to free their memory. Nothing else ever drops an event. A reader that has not handled
        them yet gets `cursor_expired`.

        Roles: admin.

        Errors: `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TrimRequest"}}}
      responses:
        "200":
          description: How many events were dropped.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Trim"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/leases:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: acquireLease
      tags: [Locks]
      summary: Take locks
      description: |
        Takes all the keys of the request under one lease. Keys are taken in sorted order, so requests cannot
        deadlock. If they are not granted within `wait`, the error is `busy`. The server never renews a lease for you:
        call `renewLease` after each third of the `ttl`.

        The error is `lease_lost` if the `parent` has ended, or if you repeat the idempotency key of a lease that has
        ended.

        Roles: service, admin.

        Errors: `busy`, `lock_order`, `lease_lost`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LeaseRequest"}}}
      responses:
        "201":
          description: The lease.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/leases/{id}:
    parameters:
      - $ref: "#/components/parameters/LeaseID"
    delete:
      operationId: releaseLease
      tags: [Locks]
      summary: Release a lease
      description: |
        Ends a lease, and passes its keys to the next in line. Releasing it again succeeds for a minute. If it had
        already been lost, the error is `lease_lost`, and someone else may have held its keys during your work. A
        campaign's lock needs an admin key.

        Roles: service, admin.

        Errors: `lease_lost`.
      x-roles: [service, admin]
      responses:
        "204":
          description: The lease is released.
        default: {$ref: "#/components/responses/Error"}
  /v1/leases/{id}/renew:
    parameters:
      - $ref: "#/components/parameters/LeaseID"
    post:
      operationId: renewLease
      tags: [Locks]
      summary: Renew a lease
      description: |
        Makes a lease last for its `ttl` from now, but not past its `max_hold`. This does not add to the time that was
        left. Count from when you sent the request. A campaign's lock needs an admin key.

        Roles: service, admin.

        Errors: `lease_lost`.
      x-roles: [service, admin]
      responses:
        "200":
          description: The lease, with the time that it has left.
          content: {application/json: {schema: {$ref: "#/components/schemas/Lease"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/locks:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: getLock
      tags: [Locks]
      summary: Get a lock's holders and waiters
      description: |
        Shows up to 1,000 holders of a key, and its first 100 waiters. A key that nobody uses is shown as not held.

        Roles: reader, support, service, admin.
      x-roles: [reader, support, service, admin]
      parameters:
        - name: key
          in: query
          required: true
          description: The lock's key.
          schema: {type: string}
      responses:
        "200":
          description: The lock.
          content: {application/json: {schema: {$ref: "#/components/schemas/Lock"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/locks/held:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listLocks
      tags: [Locks]
      summary: List the locks in use
      description: |
        Lists the keys in use, in no order, each with up to 5 holders and 5 waiters. Here `limit` is only a rough size
        for the page.

        Roles: reader, support, service, admin.
      x-roles: [reader, support, service, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of locks.
          content: {application/json: {schema: {$ref: "#/components/schemas/LockPage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/locks/break:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: breakLock
      tags: [Locks]
      summary: Break a lock
      description: |
        Refuses a holder's renewals from now on. The key passes on when the holder releases it or its `ttl` runs out,
        so there are never two holders unless you set `force`. If no holder of the key has the token, the error is
        `not_found`.

        Roles: admin.

        Errors: `not_found`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BreakRequest"}}}
      responses:
        "200":
          description: How soon the key passes on.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Break"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences:
    get:
      operationId: listSequences
      tags: [Sequences]
      summary: List sequences
      description: |
        Lists sequences in the order of their ids. A page can stop at 100, whatever the `limit`. A confined key sees
        only its own sequences.

        Roles: reader, support, service, admin.
      x-roles: [reader, support, service, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: A page of sequences.
          content: {application/json: {schema: {$ref: "#/components/schemas/SequencePage"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    put:
      operationId: createSequence
      tags: [Sequences]
      summary: Create a sequence
      description: |
        Creates a sequence under the id that you choose. Repeating the request changes nothing. If the id exists with
        other settings, the error is `conflict`.

        Roles: service, admin.

        Errors: `conflict`.
      x-roles: [service, admin]
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/SequenceSpec"}}}
      responses:
        "200":
          description: The sequence already existed with these settings.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
        "201":
          description: The new sequence.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: getSequence
      tags: [Sequences]
      summary: Get a sequence
      description: |
        Returns a sequence's settings, and its counts of tickets by queue and state.

        Roles: reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [reader, support, service, admin]
      responses:
        "200":
          description: The sequence.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateSequence
      tags: [Sequences]
      summary: Change a sequence's attempts or backoff
      description: |
        The new settings apply to claims that end from now on. Tickets that have failed stay failed, and delayed
        tickets keep their times.

        Roles: service, admin.

        Errors: `not_found`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/SequenceUpdate"}}}
      responses:
        "200":
          description: The sequence as it is now.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Sequence"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteSequence
      tags: [Sequences]
      summary: Delete a sequence
      description: |
        Deletes a sequence with all its tickets and claims. A new sequence of the same id gives the same numbers
        again. A repeat with the same idempotency key spares that new sequence.

        Roles: admin.

        Errors: `not_found`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: The sequence is deleted.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/audit:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    get:
      operationId: auditSequence
      tags: [Sequences]
      summary: Audit a sequence
      description: |
        Checks that no number is missing, apart from those purged or skipped, and that the counts, indexes and
        tickets agree. It can run while the sequence is in use. It fails while the sequence is stopped.

        Roles: reader, admin.

        Errors: `not_found`.
      x-roles: [reader, admin]
      responses:
        "200":
          description: The findings. The status is 200 even if `ok` is false.
          content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: createTicket
      tags: [Tickets]
      summary: Create a ticket
      description: |
        Gives the sequence's next number to a new ticket. A refused request uses up no number. The error is `conflict`
        if the sequence has no numbers left.

        The idempotency key lasts as long as the ticket that it created. A repeat shows the ticket as it is now.

        Roles: service, admin.

        Errors: `not_found`, `conflict`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketRequest"}}}
      responses:
        "200":
          description: The existing ticket that has this `fingerprint`.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        "201":
          description: The new ticket.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listTickets
      tags: [Tickets]
      summary: List or export tickets
      description: |
        Lists the tickets that match every filter, in the order of their numbers. A page has at most 500 tickets, or
        about 1 MiB of them. With `format`, `delimiter` or `columns`, it streams them all as a file instead, as CSV by
        default. If the highest number has been purged, a file with no filter or `columns` ends with a row for it, in
        the state `purged`.

        Roles: reader, service, admin.

        Errors: `not_found`.
      x-roles: [reader, service, admin]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
        - name: state
          in: query
          description: >-
            Only tickets in this state are returned: `waiting`, `claimed`, `done`, `failed` or `cancelled`.
          schema: {type: string}
        - name: queue
          in: query
          description: Only tickets of this queue are returned.
          schema: {type: string}
        - name: parent
          in: query
          description: Only tickets with this parent are returned.
          schema: {type: string}
        - name: group
          in: query
          description: Only tickets of this group are returned.
          schema: {type: string}
        - name: label
          in: query
          description: Only tickets with this label are returned.
          schema: {type: string}
        - $ref: "#/components/parameters/ExportFormat"
        - name: delimiter
          in: query
          description: >-
            What separates the cells of the export: one character, or `tab`, `comma`, `semicolon` or `pipe`. The
            default is a comma.
          schema: {type: string}
        - $ref: "#/components/parameters/LedgerColumns"
        - $ref: "#/components/parameters/LedgerStates"
      responses:
        "200":
          description: A page of tickets, or the file.
          headers:
            Content-Disposition: {$ref: "#/components/headers/ContentDisposition"}
            Trailer: {$ref: "#/components/headers/Trailer"}
            X-Content-Type-Options: {$ref: "#/components/headers/ContentTypeOptions"}
          content:
            application/json: {schema: {$ref: "#/components/schemas/TicketPage"}}
            text/csv: {schema: {type: string, format: binary}}
            application/jsonl: {schema: {type: string, format: binary}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    get:
      operationId: getTicket
      tags: [Tickets]
      summary: Get a ticket, or wait for it to finish
      description: |
        Returns a ticket. With `wait`, the answer comes once the ticket is done, failed or cancelled, or when the wait
        ends.

        Roles: reader, support, service, admin.

        Errors: `not_found`.
      x-roles: [reader, support, service, admin]
      parameters:
        - name: wait
          in: query
          description: How long to wait for the ticket to finish. By default there is no wait.
          schema: {$ref: "#/components/schemas/Duration"}
      responses:
        "200":
          description: The ticket, whether or not it has finished.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/claims:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: claimTicket
      tags: [Tickets]
      summary: Claim the next ticket
      description: |
        Takes the lowest-numbered ticket of a queue that is waiting, and is neither delayed nor blocked by its group.
        Workers that wait are served in the order of their arrival. Complete, fail, release or extend the claim within
        its `ttl`. Otherwise it lapses, which counts as a failed attempt.

        Repeating the idempotency key returns the same claim while that lasts, and `lease_lost` afterwards.

        Roles: service, admin.

        Errors: `not_found`, `lease_lost`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/ClaimRequest"}}}
      responses:
        "200":
          description: The claim and its ticket.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Claim"}}}
        "204":
          description: No ticket came within the wait.
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/claims/check-in:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: checkIn
      tags: [Tickets]
      summary: Report running jobs, and learn of cancelled ones
      description: |
        For a worker loop, which makes one request for all its jobs. Each provisional claim that it names becomes an
        ordinary one. The claim of a cancelled ticket is extended, so that the ticket's group goes on waiting. A claim
        that has ended is passed over. The request is safe to repeat.

        Roles: service, admin.

        Errors: `not_found`.
      x-roles: [service, admin]
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckInRequest"}}}
      responses:
        "200":
          description: The tickets whose jobs should stop.
          content: {application/json: {schema: {$ref: "#/components/schemas/CheckIn"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/complete:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: completeTicket
      tags: [Tickets]
      summary: Complete a claimed ticket
      description: |
        Makes the ticket `done`. The body needs `claim`, and may have `result`. Repeating the request changes nothing.

        Roles: service, admin.

        Errors: `not_found`, `lease_lost`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}
      responses:
        "200":
          description: The finished ticket.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/fail:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: failTicket
      tags: [Tickets]
      summary: Fail a claimed ticket
      description: |
        Ends the attempt. The ticket waits again under its own number, after any backoff. It becomes `failed` instead
        if its attempts are spent or `final` is set. The body needs `claim`, and may have `error`, `result`, and
        either `final` or `delay`.

        Roles: service, admin.

        Errors: `not_found`, `lease_lost`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}
      responses:
        "200":
          description: The ticket, now waiting or failed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/release:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: releaseTicket
      tags: [Tickets]
      summary: Release a claimed ticket
      description: |
        Returns the ticket to its queue without spending an attempt. The body needs `claim`, and may have `delay` and
        `result`.

        Roles: service, admin.

        Errors: `not_found`, `lease_lost`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}
      responses:
        "200":
          description: The ticket after its release.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/extend:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: extendTicket
      tags: [Tickets]
      summary: Extend a claim
      description: |
        Makes the claim last for its `ttl` from now, unless it already lasts longer. This does not add to the time
        that was left. The body needs `claim`, and may have a new `ttl`, which later extensions use too.

        Roles: service, admin.

        Errors: `not_found`, `lease_lost`.
      x-roles: [service, admin]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}
      responses:
        "200":
          description: The ticket, with its `claimed_until`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: cancelTicket
      tags: [Tickets]
      summary: Cancel a ticket
      description: |
        Ends a waiting or claimed ticket, or a failed one that blocks its group. Any other failed ticket, or one that
        is done, gives `conflict`. It needs no claim. The body may have `result`.

        A worker that has a claim gets `lease_lost` when it extends, completes or fails the ticket. The ticket's group
        waits until that worker has completed, failed or released it, or until the claim has lapsed.

        Roles: service, admin.

        Errors: `not_found`, `conflict`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ResendWindow"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/TicketAction"}}}
      responses:
        "200":
          description: The cancelled ticket.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/tickets/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
      - $ref: "#/components/parameters/TicketID"
    post:
      operationId: retryTicket
      tags: [Tickets]
      summary: Retry a failed ticket
      description: |
        Makes a failed ticket wait again, under its own number and with all its attempts. A ticket in any other state
        gives `conflict`.

        Roles: service, admin.

        Errors: `not_found`, `conflict`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: The ticket after the retry.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/retry:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: retryTickets
      tags: [Tickets]
      summary: Retry many failed tickets
      description: |
        Retries every ticket that had failed when the request began and that matches the body's filters. If it is
        interrupted, a repeat with the same idempotency key goes on where it stopped, and retries no ticket twice.

        Roles: service, admin.

        Errors: `not_found`, `key_reused`.
      x-roles: [service, admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/RetryRequest"}}}
      responses:
        "200":
          description: How many tickets were retried.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Retry"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/import:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: importTickets
      tags: [Tickets]
      summary: Import tickets
      description: |
        Adds the tickets of a text, CSV, xlsx or JSON Lines file under their own ids. The whole file is checked first,
        and one bad row refuses it. If the import is interrupted, send the file again to add what is missing.

        The error is `conflict` if another ticket has one of the ids, or if the sequence is importing another file.

        Roles: admin.

        Errors: `not_found`, `conflict`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/ImportDelimiter"
        - $ref: "#/components/parameters/LedgerColumns"
        - $ref: "#/components/parameters/LedgerStates"
        - $ref: "#/components/parameters/Encoding"
        - $ref: "#/components/parameters/Sheet"
        - $ref: "#/components/parameters/DryRun"
      requestBody: {$ref: "#/components/requestBodies/File"}
      responses:
        "200":
          description: What was read and added.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/TicketImport"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/sequences/{seq}/purge:
    parameters:
      - $ref: "#/components/parameters/SequenceID"
    post:
      operationId: purgeTickets
      tags: [Tickets]
      summary: Purge finished tickets
      description: |
        Removes done, failed and cancelled tickets, with their fingerprints and idempotency keys. A failed ticket that
        blocks a group stays, as does a cancelled one that still has a claim. So do records, unless `records` is set.
        Purged numbers are never used again.

        Roles: admin.

        Errors: `not_found`, `key_reused`.
      x-roles: [admin]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PurgeRequest"}}}
      responses:
        "200":
          description: How many tickets were removed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/IdempotentReplayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Purge"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/losses:
    get:
      operationId: listLosses
      tags: [Server]
      summary: List what is stopped
      description: |
        Lists every namespace and sequence that refuses with `rewound`, and what is known of its loss. It scans the
        keys of Redis, and answers in one piece. It covers every namespace, so a confined key is refused.

        Roles: reader, admin.
      x-roles: [reader, admin]
      responses:
        "200":
          description: What is stopped.
          content: {application/json: {schema: {$ref: "#/components/schemas/Losses"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/accept-loss:
    parameters:
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: acceptLoss
      tags: [Server]
      summary: Start a stopped namespace or sequence again
      description: |
        Ends the `rewound` refusals of `sequence`, or without that of the namespace's campaigns. What the lost writes
        handed out can then be handed out again, so first compare the data with your own records.

        A sequence goes on from the highest of its own next number, `next` and the loss's `next`. The numbers that it
        skips are gaps. If the sequence itself was lost, it skips them when it is made again.

        A repeat changes nothing. The error is `conflict` if the sequence is not stopped and has not reached `next`.

        Roles: admin.

        Errors: `conflict`.
      x-roles: [admin]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/AcceptLossRequest"}}}
      responses:
        "200":
          description: It is not stopped now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Acceptance"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/forget-replicas:
    post:
      operationId: forgetReplicas
      tags: [Server]
      summary: Stop waiting for replicas that are gone
      description: |
        Has writes wait only for the replicas that acknowledge now. Use it only for replicas that are gone for good:
        one that is promoted later lacks what was written without it. It covers every namespace, so a confined key is
        refused.

        Roles: admin.
      x-roles: [admin]
      responses:
        "200":
          description: Writes no longer wait for them.
          content: {application/json: {schema: {$ref: "#/components/schemas/ForgottenReplicas"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/caller:
    get:
      operationId: getCaller
      tags: [Server]
      summary: Get the caller's role and rights
      description: |
        Shows the name and role of the key that you sent, and the operations that it may use.

        Roles: reader, support, service, admin.
      x-roles: [reader, support, service, admin]
      responses:
        "200":
          description: The caller.
          headers: {Cache-Control: {description: It is `no-store`., required: true, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/admission:
    get:
      operationId: getAdmission
      tags: [Server]
      summary: Count the requests that were turned away
      description: |
        Counts the requests and connections that this server's limits have turned away since it started. Each server
        has its own counts. They cover every namespace, so a confined key is refused.

        Roles: reader, admin.
      x-roles: [reader, admin]
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Admission"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/alarms:
    get:
      operationId: listAlarms
      tags: [Server]
      summary: List the conditions that need an operator
      description: |
        Lists what is wrong with Redis, such as a lack of memory, as this server last saw it. While Redis does not
        answer, the list stays as it was. It covers every namespace, so a confined key is refused.

        Roles: reader, support, service, admin.
      x-roles: [reader, support, service, admin]
      responses:
        "200":
          description: The alarms that are raised.
          content: {application/json: {schema: {$ref: "#/components/schemas/Alarms"}}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: health
      tags: [Server]
      summary: Check that the server is up
      description: |
        Succeeds while the process runs, even if Redis is down. Use it as a liveness probe.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: The server is up.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: headHealth
      tags: [Server]
      summary: Check that the server is up, without a body
      description: |
        Makes the same check as `health`.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: The server is up.
        default: {$ref: "#/components/responses/Error"}
  /readyz:
    get:
      operationId: ready
      tags: [Server]
      summary: Check that the server can take requests
      description: |
        Succeeds if Redis takes a write, enough replicas acknowledge it, and the server is not stopping. Use it as a
        readiness probe.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: The server is ready.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: headReady
      tags: [Server]
      summary: Check that the server can take requests, without a body
      description: |
        Makes the same check as `ready`.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: The server is ready.
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      tags: [Server]
      summary: Get Prometheus metrics
      description: |
        Returns this server's metrics. They cover every namespace, so a confined key is refused. The admin listener
        asks for no credential here.

        Roles: reader, admin.
      x-roles: [reader, admin]
      responses:
        "200":
          description: The metrics, in Prometheus's text format.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /console:
    get:
      operationId: console
      tags: [Server]
      summary: Get the operator's console
      description: |
        Returns the console's web page. The page holds no data, and calls this API with the key that the operator
        enters.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      parameters:
        - $ref: "#/components/parameters/Namespace"
      responses:
        "200":
          description: The page.
          headers:
            Cache-Control: {$ref: "#/components/headers/ConsoleCacheControl"}
            Content-Security-Policy: {$ref: "#/components/headers/ContentSecurityPolicy"}
            Referrer-Policy: {$ref: "#/components/headers/ReferrerPolicy"}
            X-Content-Type-Options: {$ref: "#/components/headers/ContentTypeOptions"}
          content: {text/html: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /console/{file}:
    parameters:
      - name: file
        in: path
        required: true
        description: The file's name.
        schema: {type: string}
    get:
      operationId: consoleFile
      tags: [Server]
      summary: Get a file of the console
      description: |
        Returns one of the files that make up the console's page.

        Roles: anyone.

        Errors: `not_found`.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: The file.
          headers:
            Cache-Control: {$ref: "#/components/headers/ConsoleCacheControl"}
            Content-Security-Policy: {$ref: "#/components/headers/ContentSecurityPolicy"}
            Referrer-Policy: {$ref: "#/components/headers/ReferrerPolicy"}
            X-Content-Type-Options: {$ref: "#/components/headers/ContentTypeOptions"}
          content:
            text/css: {schema: {type: string}}
            text/html: {schema: {type: string}}
            text/javascript: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: specification
      tags: [Server]
      summary: Get this document
      description: |
        Returns the OpenAPI description that this server was built with.

        Roles: anyone.
      x-roles: [anyone]
      security: []
      responses:
        "200":
          description: This document.
          content: {application/yaml: {schema: {type: string, format: binary}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: >-
        A key, or a shopper's JWT with the user in `sub` and an `exp`. A server with no credentials configured needs
        none.
  parameters:
    CampaignID:
      name: id
      in: path
      required: true
      description: The campaign's id, of up to 128 bytes.
      schema: {type: string}
    CouponCode:
      name: code
      in: path
      required: true
      description: >-
        The code, percent-encoded. Letter case, character width, surrounding spaces and invisible characters are
        ignored.
      schema: {type: string}
    ReservationID:
      name: id
      in: path
      required: true
      description: The reservation's `id`.
      schema: {type: string}
    LeaseID:
      name: id
      in: path
      required: true
      description: The lease's `id`, which is a secret. It also says which namespace the lease is in.
      schema: {type: string}
    SequenceID:
      name: seq
      in: path
      required: true
      description: The sequence's id, of up to 128 bytes.
      schema: {type: string}
    TicketID:
      name: id
      in: path
      required: true
      description: The ticket's `id`, such as `T42`.
      schema: {type: string}
    Namespace:
      name: namespace
      in: query
      description: >-
        An independent set of campaigns, coupons, events and locks. Its name has up to 128 bytes, and it need not be
        created.
      schema: {type: string, default: default}
    Cursor:
      name: cursor
      in: query
      description: The `next` of the previous page. Leave it out for the first page.
      schema: {type: string}
    Limit:
      name: limit
      in: query
      description: The most items to return. 0 asks for the default.
      schema: {type: integer, minimum: 0, maximum: 1000, default: 100}
    CouponState:
      name: state
      in: query
      description: Only coupons in this state are returned.
      schema: {type: string, enum: [pending, issued, redeemed, revoked]}
    Reason:
      name: reason
      in: query
      description: Why the change is made, in up to 1,024 bytes. Its event shows this.
      schema: {type: string}
    ExportFormat:
      name: format
      in: query
      description: Streams every item as one file, in CSV or JSON Lines. CSV starts with a byte order mark.
      schema: {type: string, enum: [csv, jsonl]}
    ImportDelimiter:
      name: delimiter
      in: query
      description: >-
        What separates the cells: one character, or `tab`, `comma`, `semicolon`, `pipe`, `space` or `none`. By default
        it is detected.
      schema: {type: string}
    LedgerColumns:
      name: columns
      in: query
      description: >-
        Names for the file's columns, separated by commas, in place of any header. They must include `id`. `-` skips a
        column, and a name that is not a ticket's own is a member of its `payload`.
      schema: {type: string}
    LedgerStates:
      name: states
      in: query
      description: >-
        The file's own words for states, such as `open:waiting,closed:done`. An empty word, as in `:waiting`, gives the
        state of the rows that have none.
      schema: {type: string}
    Encoding:
      name: encoding
      in: query
      description: The file's encoding, such as `cp949`, if it is not UTF-8 and has no byte order mark.
      schema: {type: string}
    Sheet:
      name: sheet
      in: query
      description: The sheet to read, if the file is an xlsx workbook with several.
      schema: {type: string}
    DryRun:
      name: dry_run
      in: query
      description: Checks the file and reports on it, but imports nothing.
      schema: {type: boolean}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        Makes the request safe to send again. It has up to 255 bytes, bare or quoted; a random UUID will do. A repeat
        gets the first status and result, with `Idempotent-Replayed: true`. A refusal does not use up the key. The key
        lasts for 24 hours, unless the operation says otherwise. For a lease, a campaign's lock or a claim, whose reply
        holds a secret, it belongs to the API key that sent it.
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: >-
        The campaign's `version`, which is also its `ETag`. If the campaign has another by now, nothing changes and the
        error is `stale`.
      schema: {type: string}
    ResendWindow:
      name: Firstcome-Resend-Window
      in: header
      description: >-
        For how long you might send this request again, from `100ms` to `24h`. An idempotency key that would last 24
        hours then lasts only that long, plus the `ttl` of any lease or claim that it was granted. This saves memory
        in Redis.
      schema: {type: string, example: 5m}
  headers:
    IdempotentReplayed:
      description: >-
        It is `true` if an earlier request took effect and this one changed nothing. Otherwise it is absent.
      schema: {type: boolean}
    ETag:
      description: The campaign's `version`, in quotes, for `If-Match`. Shoppers do not get it.
      schema: {type: string}
    ContentDisposition:
      description: For an export, `attachment` with a file name.
      schema: {type: string}
    Trailer:
      description: >-
        For an export, `Firstcome-Rows`. That HTTP trailer follows a complete file, and gives its number of rows. An
        export that fails partway breaks the connection instead.
      schema: {type: string}
    ContentTypeOptions:
      description: For a file, `nosniff`.
      schema: {type: string}
    ContentSecurityPolicy:
      description: It lets the console load only its own files and call only this server.
      schema: {type: string}
    ReferrerPolicy:
      description: It is `no-referrer`.
      schema: {type: string}
    ConsoleCacheControl:
      description: It is `no-cache`.
      schema: {type: string}
    RetryAfter:
      description: With the status 429 or 503, how many seconds to wait before a retry.
      schema: {type: integer, minimum: 1}
    WWWAuthenticate:
      description: With the status 401, `Bearer`.
      schema: {type: string}
  requestBodies:
    File:
      description: >-
        The file's bytes, up to 256 MiB and 5 million rows. Its format is detected, whatever the `Content-Type`. The
        first part of a `multipart/form-data` form is accepted too.
      required: true
      content: {application/octet-stream: {schema: {type: string, format: binary}}}
  responses:
    Error:
      description: >-
        The request was refused or failed. The table of errors in this document's description gives each code's status
        and meaning.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
        WWW-Authenticate: {$ref: "#/components/headers/WWWAuthenticate"}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Duration:
      type: string
      description: >-
        A length of time, as numbers with units, such as `500ms`, `30s` or `1h30m`. A number can have a fraction. The
        units are `ns`, `µs`, `ms`, `s`, `m` and `h`. A request can also use `d` for 24 hours.
      example: 30s
    Problem:
      type: object
      description: An error, as RFC 9457 defines it.
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, description: "`urn:firstcome:problem:` followed by the code."}
        title: {type: string, description: The name of the HTTP status.}
        status: {type: integer, description: The HTTP status.}
        code:
          type: string
          description: >-
            What happened, such as `sold_out`. The table of errors in the API's description lists every code.
        detail: {type: string, description: An explanation for people. Its wording may change.}
        field: {type: string, description: "With `invalid` or `too_large`, the input that is at fault."}
        campaign: {type: string, description: "The id of the campaign that refused the request, if one did."}
        opens_at:
          type: string
          format: date-time
          description: With `not_open`, when the campaign or its next wave opens.
        next_opens_at:
          type: string
          format: date-time
          description: With `sold_out` or `limit_reached`, when a later wave opens that could serve the user.
        server_time:
          type: string
          format: date-time
          description: >-
            With `opens_at` or `next_opens_at`, the time of the refusal. Count down from this, not from your own
            clock.
    Caller:
      type: object
      description: The key that made a request, and what it may do.
      required: [name, role, confined, operations]
      properties:
        name: {type: string, description: "The key's name, which events show as their `actor`."}
        role: {type: string, description: "The key's role: `admin`, `service`, `support` or `reader`."}
        open: {type: boolean, description: "Whether the server has no credentials, so that every caller is an admin."}
        confined: {type: boolean, description: Whether the key may touch only its `namespaces` and `sequences`.}
        namespaces: {type: array, description: The namespaces that a confined key may use., items: {type: string}}
        sequences: {type: array, description: The sequences that a confined key may use., items: {type: string}}
        operations:
          type: array
          description: What the key may call. Each is a method and a path, such as `POST /v1/campaigns/{id}/stock`.
          items: {type: string}
    Admission:
      type: object
      description: What one server's limits have turned away.
      required: [since, turned_away]
      properties:
        since: {type: string, format: date-time, description: When this server started counting.}
        turned_away:
          type: object
          description: Counts by reason, such as `ip_rate` or `work_full`. A reason that has not occurred is absent.
          additionalProperties: {type: integer, format: int64}
    Alarms:
      type: object
      description: The alarms that are raised.
      required: [items]
      properties:
        items:
          type: array
          description: The alarms, by name and subject. It is empty if all is well.
          items: {$ref: "#/components/schemas/Alarm"}
    Alarm:
      type: object
      description: A condition that needs an operator.
      required: [name, subject, critical, message]
      properties:
        name: {type: string, description: "Its kind, such as `redis_full`. Later releases may add more."}
        subject: {type: string, description: "What it is about, such as the address of a Redis."}
        critical: {type: boolean, description: Whether calls are being refused because of it.}
        message: {type: string, description: "What is wrong and what to do, for people."}
    Loss:
      type: object
      description: What is known of the writes that a stopped namespace or sequence lacks. There may be more.
      required: [cause, noticed_at]
      properties:
        cause:
          type: string
          description: >-
            It is `rewound` if Redis lost writes, `restored` for data from a backup, and `sealed` for the source of
            a move.
        noticed_at: {type: string, format: date-time, description: When it was stopped.}
        kept_until: {type: string, format: date-time, description: Until when Redis has the writes before the loss.}
        lost_until: {type: string, format: date-time, description: When the last write known to be lost was made.}
        next: {type: integer, format: int64, description: The highest next number that is known to be reached.}
    Stopped:
      type: object
      description: A namespace whose campaigns are stopped, or a stopped sequence.
      required: [loss]
      properties:
        namespace: {type: string, description: "The namespace, unless it is a sequence."}
        sequence: {type: string, description: "The sequence, unless it is a namespace."}
        loss: {$ref: "#/components/schemas/Loss"}
    Losses:
      type: object
      description: All that is stopped.
      required: [items]
      properties:
        items:
          type: array
          description: The namespaces and then the sequences, each by name. It is empty if all is well.
          items: {$ref: "#/components/schemas/Stopped"}
    AcceptLossRequest:
      type: object
      description: What to start again. With no `sequence`, it is the namespace's campaigns.
      additionalProperties: false
      properties:
        sequence:
          type: string
          description: The sequence. Sequences have no namespace, so give none with it.
          minLength: 1
          x-go-type-skip-optional-pointer: false
        next:
          type: integer
          format: int64
          description: >-
            The least number that the sequence's next ticket gets. It must not be below the sequence's own `next`.
          minimum: 1
          maximum: 999999999999
          x-go-type-skip-optional-pointer: false
    Acceptance:
      type: object
      description: What was accepted.
      required: [accepted]
      properties:
        namespace: {type: string, description: "The namespace, unless it is a sequence."}
        sequence: {type: string, description: "The sequence, unless it is a namespace."}
        accepted: {type: boolean, description: "It is false if nothing was stopped, as on a repeat."}
        loss: {$ref: "#/components/schemas/Loss"}
        next:
          type: integer
          format: int64
          description: The sequence's next number. If it was lost whole, the least that a new one starts at.
        skipped: {type: integer, format: int64, description: How many numbers have become gaps.}
    ForgottenReplicas:
      type: object
      description: The outcome of forgetting replicas.
      required: [forgotten]
      properties:
        forgotten: {type: integer, description: How many replicas writes no longer wait for.}
    Health:
      type: object
      description: The answer to a check that passed.
      required: [status]
      properties:
        status: {type: string, description: It is always `ok`.}
    Audit:
      type: object
      description: The findings of an audit.
      required: [ok, checked, problems]
      properties:
        ok: {type: boolean, description: Whether the audit found nothing wrong.}
        checked: {type: integer, format: int64, description: How many records the audit examined.}
        loss: {$ref: "#/components/schemas/Loss"}
        problems:
          type: array
          description: The first 100 problems in words, followed by a count of any others.
          items: {type: string}
    CampaignSpec:
      type: object
      description: The settings of a new campaign. It needs `stock`, `waves` or `daily`, unless `codes` is `pool`.
      additionalProperties: false
      properties:
        stock:
          type: integer
          format: int64
          description: How many coupons there are, up to 10^12. Leave it out with waves or a pool.
          minimum: 0
          x-go-type-skip-optional-pointer: false
        per_user_limit:
          type: integer
          description: >-
            How many coupons one user may get. 0 means no limit. The default is 1, or no limit if
            `per_user_wave_limit` is set.
          minimum: 0
          x-go-type-skip-optional-pointer: false
        opens_at:
          type: string
          format: date-time
          description: When the campaign starts to take requests. By default it does at once.
        closes_at:
          type: string
          format: date-time
          description: When the campaign stops taking requests. By default it never does.
        expires_at:
          type: string
          format: date-time
          description: When the coupons can no longer be redeemed. The campaign also closes then.
        codes:
          type: string
          description: >-
            Where the codes come from: `generated`, which is the default, or `pool` for codes that you import.
          default: generated
        public:
          type: boolean
          description: Whether shoppers may see the campaign and ask for coupons with their own tokens.
          default: false
        owner_visible:
          type: boolean
          description: Whether shoppers see their own coupons even though the campaign is not public.
        name: {type: string, description: A display name of up to 256 bytes. Shoppers can see it.}
        metadata:
          allOf: [{$ref: "#/components/schemas/Metadata"}]
          description: Your own data, such as what a coupon is worth. Shoppers can see it.
        valid_for:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long each coupon lasts from its issue, from 100 ms to 100 years.
        reservation_ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long a reservation is held by default, from 100 ms to 24 hours. Shoppers can reserve only if it is
            set.
        waves:
          allOf: [{$ref: "#/components/schemas/Waves"}]
          description: Divides the stock over periods of time.
          x-go-type-skip-optional-pointer: false
        daily:
          allOf: [{$ref: "#/components/schemas/Daily"}]
          description: Makes one wave for each day, in place of `waves`.
          x-go-type-skip-optional-pointer: false
        carry_over: {type: boolean, description: Whether the stock that a wave leaves goes to the next wave.}
        per_user_wave_limit:
          type: integer
          description: How many coupons one user may get in each wave. 0, the default, means no limit.
          minimum: 0
    Metadata:
      type: object
      description: >-
        Any JSON object of up to 4 KiB and 64 levels. The server stores it and returns it, but never acts on it.
      additionalProperties: true
    Waves:
      type: array
      description: >-
        From 1 to 1,000 waves, in order and not overlapping. With generated codes, the campaign's stock is their sum.
      items: {$ref: "#/components/schemas/Wave"}
    Wave:
      type: object
      description: A period with its own share of a campaign's stock.
      additionalProperties: false
      required: [opens_at, closes_at, stock]
      properties:
        opens_at: {type: string, format: date-time, description: When the wave opens.}
        closes_at: {type: string, format: date-time, description: When the wave closes.}
        stock:
          type: integer
          format: int64
          description: How many coupons the wave has to give, before any are carried over.
          minimum: 0
        taken: {type: integer, format: int64, description: How many it has given. It is ignored in a request.}
    CurrentWave:
      type: object
      description: The wave that is open, or else the next one.
      required: [number, opens_at, closes_at, stock, taken, remaining]
      properties:
        number: {type: integer, description: The wave's place among the campaign's waves. The first is 1.}
        opens_at: {type: string, format: date-time, description: When the wave opens.}
        closes_at: {type: string, format: date-time, description: When the wave closes.}
        stock:
          type: integer
          format: int64
          description: How many coupons the wave has to give, before any are carried over.
        taken: {type: integer, format: int64, description: How many it has given.}
        remaining:
          type: integer
          format: int64
          description: How many it can still give, including those carried over.
    Daily:
      type: object
      description: A rule that makes one wave for each local day.
      additionalProperties: false
      required: [at, zone, days, stock]
      properties:
        at:
          type: string
          description: The local time at which each wave opens, on a 24-hour clock.
          example: "10:00"
        until:
          type: string
          description: The local time at which each wave closes. By default a wave lasts until the next one opens.
          example: "12:00"
        zone: {type: string, description: The IANA name of the time zone., example: Asia/Seoul}
        days:
          type: integer
          description: How many waves there are to be. In an update, this counts those that have opened since `from`.
          minimum: 1
          maximum: 1000
        stock: {type: integer, format: int64, description: The stock of each wave., minimum: 1}
        from:
          type: string
          format: date-time
          description: >-
            The earliest time at which the first wave may open. The default is now, or the campaign's `opens_at` if
            that is later. In an update, the waves go on by default from the day of the first that is replaced.
    CampaignStatus:
      type: object
      description: What a shop's page shows of a public campaign.
      required: [state, remaining, server_time]
      properties:
        name: {type: string, description: The campaign's display name.}
        state:
          type: string
          description: "The campaign's state: `scheduled`, `open`, `paused`, `sold_out` or `closed`."
        remaining:
          type: integer
          format: int64
          description: >-
            How many coupons can still be had. With waves, it counts the open or next wave. It is 0 once the campaign
            has closed, and while anyone is on its waiting list.
        next_opens_at:
          type: string
          format: date-time
          description: When a scheduled campaign opens, or else when a later wave with stock does.
        server_time:
          type: string
          format: date-time
          description: The time by Redis's clock. Count down from this, not from your own clock.
    CampaignUpdate:
      type: object
      description: Changes to a campaign. A field that is left out keeps its value.
      additionalProperties: false
      properties:
        paused:
          type: boolean
          description: Whether the campaign refuses requests with `paused`.
          x-go-type-skip-optional-pointer: false
        public:
          type: boolean
          description: Whether shoppers may see the campaign and ask for coupons with their own tokens.
          x-go-type-skip-optional-pointer: false
        per_user_limit:
          type: integer
          description: How many coupons one user may get. 0 means no limit.
          minimum: 0
          x-go-type-skip-optional-pointer: false
        opens_at:
          type: string
          format: date-time
          description: When the campaign starts to take requests. Null clears it.
          nullable: true
        closes_at:
          type: string
          format: date-time
          description: When the campaign stops taking requests. Null clears it.
          nullable: true
        expires_at:
          type: string
          format: date-time
          description: When the coupons can no longer be redeemed, including those already issued. Null clears it.
          nullable: true
        owner_visible:
          type: boolean
          description: Whether shoppers see their own coupons even though the campaign is not public.
          x-go-type-skip-optional-pointer: false
        name: {type: string, description: A display name of up to 256 bytes. Null clears it., nullable: true}
        metadata:
          allOf: [{$ref: "#/components/schemas/Metadata"}]
          description: Replaces the whole of the campaign's metadata. Null clears it.
          nullable: true
        valid_for:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long each coupon that is issued from now on lasts. Null clears it.
          nullable: true
        reservation_ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long a reservation is held by default. Null clears it.
          nullable: true
        waves:
          allOf: [{$ref: "#/components/schemas/Waves"}]
          description: >-
            The whole new list of waves. It must repeat, unchanged, the waves that have opened. A campaign that has no
            waves can be given them only if it has issued nothing.
          x-go-type-skip-optional-pointer: false
        daily:
          allOf: [{$ref: "#/components/schemas/Daily"}]
          description: >-
            Replaces the waves that have not opened yet. If the next one then opens before the open one would close,
            that one closes sooner.
          x-go-type-skip-optional-pointer: false
        carry_over:
          type: boolean
          description: >-
            Whether the stock that a wave leaves goes to the next wave. It cannot be turned off once a wave has
            opened.
          x-go-type-skip-optional-pointer: false
        per_user_wave_limit:
          type: integer
          description: How many coupons one user may get in each wave. 0 means no limit.
          minimum: 0
          x-go-type-skip-optional-pointer: false
    TopUpRequest:
      type: object
      description: A change of stock. Give either `add` or `remove`.
      additionalProperties: false
      properties:
        add: {type: integer, format: int64, description: How many units to add., minimum: 1}
        remove:
          type: integer
          format: int64
          description: How many units to remove. It can be at most what remains.
          minimum: 1
    Campaign:
      type: object
      description: >-
        A campaign's settings and counts at one moment. It always holds that stock = issued - restocked + reserved +
        remaining.
      required:
        [id, state, codes, public, paused, per_user_limit, created_at, stock, issued, remaining, pending, redeemed,
         revoked, restocked, waiting, refused, locked, as_of]
      properties:
        id: {type: string, description: The campaign's id.}
        state:
          type: string
          description: "The first of these that applies: `closed`, `scheduled`, `paused`, `sold_out` or `open`."
        codes: {type: string, description: "Where the codes come from: `generated` or `pool`."}
        public:
          type: boolean
          description: Whether shoppers may see the campaign and ask for coupons with their own tokens.
        paused: {type: boolean, description: Whether the campaign has been paused.}
        per_user_limit: {type: integer, description: How many coupons one user may get. 0 means no limit.}
        opens_at: {type: string, format: date-time, description: When the campaign starts to take requests.}
        closes_at: {type: string, format: date-time, description: When the campaign stops taking requests.}
        expires_at: {type: string, format: date-time, description: When the coupons can no longer be redeemed.}
        created_at: {type: string, format: date-time, description: When the campaign was created.}
        owner_visible:
          type: boolean
          description: Whether shoppers see their own coupons even though the campaign is not public.
        name: {type: string, description: The campaign's display name.}
        metadata:
          allOf: [{$ref: "#/components/schemas/Metadata"}]
          description: Your own data, such as what a coupon is worth.
        valid_for:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long each coupon lasts from its issue.
        reservation_ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long a reservation is held by default.
        reserved:
          type: integer
          format: int64
          description: How many units reservations are holding.
          x-omitempty: false
          x-omitzero: false
        waitlisted:
          type: integer
          format: int64
          description: How many users are on the waiting list.
          x-omitempty: false
          x-omitzero: false
        waves:
          allOf: [{$ref: "#/components/schemas/Waves"}]
          description: >-
            All the waves. They are present only when a caller with a key gets, creates or updates this one campaign.
          x-go-type-skip-optional-pointer: false
        wave_count: {type: integer, description: How many waves the campaign has.}
        wave:
          allOf: [{$ref: "#/components/schemas/CurrentWave"}]
          description: The wave that is open, or else the next one.
          x-go-type-skip-optional-pointer: false
        carry_over: {type: boolean, description: Whether the stock that a wave leaves goes to the next wave.}
        per_user_wave_limit:
          type: integer
          description: How many coupons one user may get in each wave. It is absent if there is no limit.
        next_opens_at:
          type: string
          format: date-time
          description: When a scheduled campaign opens, or else when a later wave with stock does.
        stock:
          type: integer
          format: int64
          description: How many units the campaign has in all, including those that it has issued.
        issued:
          type: integer
          format: int64
          description: How many coupons have been issued, whatever their state is now.
        remaining:
          type: integer
          format: int64
          description: How many units are neither issued nor reserved. This includes what closed waves have left.
        pending: {type: integer, format: int64, description: How many coupons are pending.}
        redeemed: {type: integer, format: int64, description: How many coupons are redeemed.}
        revoked: {type: integer, format: int64, description: How many coupons are revoked.}
        restocked: {type: integer, format: int64, description: How many revoked coupons gave their unit back.}
        waiting:
          type: integer
          format: int64
          description: How many requests are in line for the campaign's lock. For the waiting list, see `waitlisted`.
        refused:
          allOf: [{$ref: "#/components/schemas/Refusals"}]
          description: How many requests the campaign has refused.
        locked: {type: boolean, description: Whether someone holds the campaign's lock.}
        lock_owner: {type: string, description: The label of the lock's holder.}
        version:
          type: string
          description: >-
            It changes with the settings, the waves and the stock, but not with issuing or a pool's codes. It is present
            when a caller with a key gets, creates, updates or tops up this one campaign.
        as_of: {type: string, format: date-time, description: "When these figures were true, by Redis's clock."}
    Refusals:
      type: object
      description: A campaign's refused requests by error code, across all servers.
      required: [sold_out, limit_reached, not_open, paused, closed, busy]
      properties:
        sold_out: {type: integer, format: int64, description: Requests that found no stock.}
        limit_reached: {type: integer, format: int64, description: Requests from users who were at their limit.}
        not_open: {type: integer, format: int64, description: Requests that came before an opening.}
        paused: {type: integer, format: int64, description: Requests that came during a pause.}
        closed: {type: integer, format: int64, description: Requests that came after the close.}
        busy: {type: integer, format: int64, description: Requests whose wait for the lock ended.}
    CampaignPage:
      type: object
      description: A page of campaigns.
      required: [items]
      properties:
        items: {type: array, description: The campaigns of this page., items: {$ref: "#/components/schemas/Campaign"}}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
    CampaignLockRequest:
      type: object
      description: A request for a campaign's lock.
      additionalProperties: false
      properties:
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long the lease lasts unless it is renewed, from 100 ms to 24 hours. The default is 10 seconds.
          x-go-type-skip-optional-pointer: false
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long to wait in line for the lock. By default there is no wait.
        owner: {type: string, description: "A label for operators, of up to 256 bytes."}
    Lease:
      type: object
      description: A hold on some lock keys, or on a campaign's lock.
      required: [id, tokens, ttl]
      properties:
        id: {type: string, description: "The secret that renews or releases the lease, on any server."}
        tokens:
          type: object
          description: >-
            The fencing token of each key. A later grant of a key has a higher token, so a resource can refuse a
            holder whose lease has passed on.
          additionalProperties: {type: integer, format: int64}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], description: How long the lease has left.}
    IssueRequest:
      type: object
      description: A request for one coupon from each of some campaigns.
      additionalProperties: false
      properties:
        user:
          type: string
          description: >-
            Who gets the coupons, in up to 256 bytes. It is required with a key. A shopper can leave it out. Coupons
            and events store it, so prefer a pseudonymous id to an email address.
        campaigns:
          type: array
          description: The ids of 1 to 32 different campaigns. It is required unless the query names them.
          items: {type: string}
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long to wait in line while a campaign is locked. The default is 30 seconds, and `0s` does not wait.
          x-go-type-skip-optional-pointer: false
    Grant:
      type: object
      description: The coupons that one request was given.
      required: [coupons]
      properties:
        coupons:
          type: array
          description: One coupon for each campaign, in the order of the campaigns' ids.
          items: {$ref: "#/components/schemas/Coupon"}
    Coupon:
      type: object
      description: One unit of a campaign that was issued to a user.
      required: [campaign, code, user, rank, state, issued_at]
      properties:
        campaign: {type: string, description: The id of its campaign.}
        code: {type: string, description: "Its code, which is unique in the namespace."}
        user: {type: string, description: The user to whom it was issued.}
        rank:
          type: integer
          format: int64
          description: Its place in the campaign's order of issue. The first is 1, and there are no gaps.
        state:
          type: string
          description: >-
            It is `issued`, `redeemed`, `revoked` or `pending`. A coupon is pending until the Go library's `IssueWith`
            has completed it.
        issued_at: {type: string, format: date-time, description: When it was issued.}
        expires_at:
          type: string
          format: date-time
          description: When it can no longer be redeemed. This is the earlier of its own expiry and its campaign's.
        expired: {type: boolean, description: Whether `expires_at` has passed. Expiring does not change `state`.}
        wave: {type: integer, description: The number of the wave that gave it.}
        name: {type: string, description: Its campaign's display name. A grant and an event leave it out.}
        metadata:
          allOf: [{$ref: "#/components/schemas/Metadata"}]
          description: Its campaign's metadata. A grant and an event leave it out.
        order: {type: string, description: The order that redeemed it.}
        redeemed_at: {type: string, format: date-time, description: When it was redeemed.}
        revoked_at: {type: string, format: date-time, description: When it was revoked.}
        restocked: {type: boolean, description: Whether revoking it gave its unit back to the campaign.}
        limit_restored:
          type: boolean
          description: Whether revoking it stopped it from counting against its user's limit.
    ReserveRequest:
      type: object
      description: A request to keep one unit of each of some campaigns.
      additionalProperties: false
      required: [campaigns]
      properties:
        user:
          type: string
          description: >-
            Whom the units are kept for, in up to 256 bytes. It is required with a key. A shopper can leave it out.
        campaigns:
          type: array
          description: The ids of 1 to 32 different campaigns.
          items: {type: string}
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long the units are held, from 100 ms to 24 hours. The default is the shortest `reservation_ttl` of the
            campaigns, or 10 minutes if none has one. A shopper cannot set it.
          x-go-type-skip-optional-pointer: false
        waitlist:
          type: boolean
          description: >-
            Whether to join the waiting list if the campaign is sold out. It needs a single campaign without waves. A
            user who is already on the list gets the same place back.
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long to wait in line while a campaign is locked. The default is 30 seconds. It does not limit the time
            on a waiting list.
          x-go-type-skip-optional-pointer: false
    ConfirmRequest:
      type: object
      description: The options for confirming a reservation.
      additionalProperties: false
      properties:
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long to wait in line while a campaign is locked. The default is 30 seconds. The reservation does not
            expire meanwhile.
          x-go-type-skip-optional-pointer: false
    ExtendRequest:
      type: object
      description: A new deadline for a reservation.
      additionalProperties: false
      required: [ttl]
      properties:
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long from now the reservation is to be held, from 100 ms to 24 hours.
    Reservation:
      type: object
      description: Units that are kept for a user, or the user's place on a waiting list.
      required: [id, state, user, campaigns, created_at]
      properties:
        id: {type: string, description: The reservation's id.}
        state:
          type: string
          description: It is `waiting` or `held`, and finishes as `confirmed`, `released` or `expired`.
        user: {type: string, description: The user whom it is for.}
        campaigns:
          type: array
          description: The ids of its campaigns, without any that has been deleted.
          items: {type: string}
        created_at: {type: string, format: date-time, description: When it was asked for.}
        expires_at:
          type: string
          format: date-time
          description: >-
            The deadline for confirming it, which is never after the `expires_at` of one of its campaigns. It is absent
            until the reservation has been held.
        position:
          type: integer
          format: int64
          description: Its place on the waiting list, while it is waiting. The first is 1.
        cause:
          type: string
          description: "Why it expired early, if it did: `limit_reached`, `campaign_deleted` or `campaign_expired`."
    ReservationPage:
      type: object
      description: A page of reservations.
      required: [items]
      properties:
        items:
          type: array
          description: The reservations of this page.
          items: {$ref: "#/components/schemas/Reservation"}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
    Position:
      type: object
      description: A waiting request's place in line.
      required: [position]
      properties:
        position:
          type: integer
          format: int64
          description: >-
            The first place is 1. The number can be too high, because it may count requests ahead that have left.
    CouponPage:
      type: object
      description: A page of coupons.
      required: [items]
      properties:
        items: {type: array, description: The coupons of this page., items: {$ref: "#/components/schemas/Coupon"}}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
    Event:
      type: object
      description: >-
        One change. It has a `coupon`, a `campaign` or a `reservation`, as the first word of its `type` says.
      required: [id, type, at]
      properties:
        id: {type: string, description: "The event's number in its namespace, which counts 1, 2, 3."}
        type:
          type: string
          description: >-
            What happened. For a coupon, it is `coupon.issued`, `coupon.redeemed`, `coupon.unredeemed` or
            `coupon.revoked`. For a campaign, it is `campaign.created`, `campaign.updated`, `campaign.stocked` or
            `campaign.deleted`. For a reservation, it is `reservation.held`, `reservation.waitlisted`,
            `reservation.offered`, `reservation.extended`, `reservation.shortened`, `reservation.confirmed`,
            `reservation.released`, `reservation.expired` or `reservation.dropped`.
        at: {type: string, format: date-time, description: "When it happened, by Redis's clock."}
        mark:
          type: string
          description: >-
            A checksum that tells this event from another that takes its id after Redis is restored from a backup.
        order: {type: string, description: "With `coupon.unredeemed`, the order whose redemption was undone."}
        actor: {type: string, description: The name of the key that made an administrative change.}
        reason:
          type: string
          description: >-
            The reason that was given for an administrative change, or the `cause` of a reservation's early end.
        coupon:
          allOf: [{$ref: "#/components/schemas/Coupon"}]
          description: The coupon as the change left it.
          x-go-type-skip-optional-pointer: false
        campaign:
          allOf: [{$ref: "#/components/schemas/Campaign"}]
          description: The campaign as the change left it.
          x-go-type-skip-optional-pointer: false
        reservation:
          allOf: [{$ref: "#/components/schemas/Reservation"}]
          description: The reservation as the change left it.
          x-go-type-skip-optional-pointer: false
    EventPage:
      type: object
      description: A page of events.
      required: [items]
      properties:
        items: {type: array, description: The events of this page., items: {$ref: "#/components/schemas/Event"}}
        next:
          type: string
          description: >-
            The `cursor` of the next page. The feed gives it only with a full page, and can grow after the last one.
    LeaseRequest:
      type: object
      description: A request for locks. It needs from 1 to 256 keys in all, of up to 1,024 bytes each.
      additionalProperties: false
      properties:
        keys: {type: array, description: The keys to hold exclusively., items: {type: string}}
        shared:
          type: array
          description: The keys to hold as a reader, together with any number of other readers.
          items: {type: string}
        permits:
          type: array
          description: The keys to hold as counting semaphores.
          items: {$ref: "#/components/schemas/Permit"}
        max_hold:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: Ends the lease this long after its grant, even if it is renewed. It is from 100 ms to 31 days.
        min_hold:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            Keeps the keys taken for this long after the grant, even if the lease is released. It is at most 31 days,
            and no longer than `max_hold`.
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long the lease lasts unless it is renewed, from 100 ms to 24 hours. The default is 10 seconds.
          x-go-type-skip-optional-pointer: false
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long to wait in line for the keys. By default there is no wait.
        owner:
          type: string
          description: A label for operators, of up to 256 bytes. The default is the caller's address.
        parent:
          type: string
          description: >-
            The `id` of a lease to nest in. The new lease can take its parent's keys again, and add keys that sort
            after them. Leases that take one key again side by side exclude each other by their modes, and share the
            parent's weight; one that does not fit gets `lock_order`. To downgrade a key, take it again as `shared`,
            and then release the parent.
    Permit:
      type: object
      description: A share of a key that several leases can hold at once.
      additionalProperties: false
      required: [key, weight, limit]
      properties:
        key: {type: string, description: The lock's key.}
        weight: {type: integer, description: "How much of the limit this lease takes, from 1 to all of it."}
        limit:
          type: integer
          description: >-
            The most weight that may be held at once, up to 10^9. The total stays within the limit of every holder.
    BreakRequest:
      type: object
      description: The holder whose lock is to be broken.
      additionalProperties: false
      required: [key, token]
      properties:
        key: {type: string, description: The lock's key.}
        token:
          type: integer
          format: int64
          description: >-
            The holder's fencing token, as `getLock` shows it. It keeps you from breaking a later holder's lock by
            mistake.
        force:
          type: boolean
          description: >-
            Passes on this key and the holder's other keys at once. There are then two holders until the old one next
            renews.
    Break:
      type: object
      description: The outcome of breaking a lock.
      required: [within]
      properties:
        within:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: The longest that the holder can still keep the key.
        warning: {type: string, description: "With `force`, the risk that was taken, in words."}
    Holder:
      type: object
      description: One holder of a lock.
      required: [owner, token, mode, since, held_for, ttl]
      properties:
        owner: {type: string, description: The holder's label.}
        token: {type: integer, format: int64, description: The holder's fencing token.}
        mode: {type: string, description: "How it holds the key: `exclusive`, `shared` or `permit`."}
        weight: {type: integer, format: int64, description: "The weight of a permit, or 1 for a reader."}
        since: {type: string, format: date-time, description: When it was granted the key.}
        held_for: {allOf: [{$ref: "#/components/schemas/Duration"}], description: How long it has held the key.}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], description: How long it has left unless it renews.}
        broken: {type: boolean, description: "Whether the lock has been broken, so that this holder cannot renew."}
        released:
          type: boolean
          description: Whether it has released the key, which stays taken until its `min_hold` ends.
    Lock:
      type: object
      description: A key's holders and waiters at one moment.
      required: [key, held, waiting, queue]
      properties:
        key: {type: string, description: The lock's key.}
        held: {type: boolean, description: Whether anyone holds the key.}
        owner: {type: string, description: The first holder's label.}
        token: {type: integer, format: int64, description: The first holder's fencing token.}
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long the first holder has left unless it renews.
        holders:
          type: array
          description: The first holders, in the order of their grants.
          items: {$ref: "#/components/schemas/Holder"}
        used:
          type: integer
          format: int64
          description: The number of readers, or the total weight of the permits that are held.
        limit: {type: integer, format: int64, description: "The lowest limit among the permits that are held."}
        waiting: {type: integer, format: int64, description: How many requests are waiting for the key.}
        queue:
          type: array
          description: The first waiters, in the order in which they will be served.
          items: {$ref: "#/components/schemas/Waiter"}
    Waiter:
      type: object
      description: A request that is waiting for a lock.
      required: [owner, waited]
      properties:
        owner: {type: string, description: The waiter's label.}
        waited: {allOf: [{$ref: "#/components/schemas/Duration"}], description: How long it has waited.}
        mode: {type: string, description: "How it wants the key: `exclusive`, `shared` or `permit`."}
        weight: {type: integer, format: int64, description: "The weight of a permit, or 1 for a reader."}
    LockPage:
      type: object
      description: A page of locks.
      required: [items]
      properties:
        items: {type: array, description: The locks of this page., items: {$ref: "#/components/schemas/Lock"}}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
    SequenceSpec:
      type: object
      description: The settings of a new sequence.
      additionalProperties: false
      properties:
        prefix:
          type: string
          description: >-
            What each ticket's id starts with. It has up to 32 bytes, and does not end in a digit. The default is `T`.
          x-go-type-skip-optional-pointer: false
        start:
          type: integer
          format: int64
          description: The first ticket's number, of up to 12 digits. The default is 1.
          x-go-type-skip-optional-pointer: false
        max_attempts:
          type: integer
          description: How many attempts a ticket gets before it is `failed`. 0 means no limit. The default is 3.
          x-go-type-skip-optional-pointer: false
        backoff:
          allOf: [{$ref: "#/components/schemas/Backoff"}]
          description: How long a ticket waits after a failed attempt. By default it can be claimed again at once.
          x-go-type-skip-optional-pointer: false
        digits:
          type: integer
          description: Pads the number in an id with zeros to this many digits. By default there is no padding.
          minimum: 0
          maximum: 12
    Backoff:
      type: object
      description: >-
        The delay after a failed or lapsed attempt. It doubles with each attempt up to `max`. Up to a quarter more is
        then added at random.
      additionalProperties: false
      required: [initial]
      properties:
        initial: {allOf: [{$ref: "#/components/schemas/Duration"}], description: The delay after the first attempt.}
        max:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: The longest delay, up to 30 days. The default is an hour, or `initial` if that is longer.
    SequenceUpdate:
      type: object
      description: Changes to a sequence. A field that is left out keeps its value.
      additionalProperties: false
      properties:
        max_attempts:
          type: integer
          description: How many attempts a ticket gets before it is `failed`. 0 means no limit.
          x-go-type-skip-optional-pointer: false
        backoff:
          allOf: [{$ref: "#/components/schemas/Backoff"}]
          description: How long a ticket waits after a failed attempt. Null clears it.
          nullable: true
    RetryRequest:
      type: object
      description: Filters for the failed tickets to retry. With none, all of them are retried.
      additionalProperties: false
      properties:
        queue: {type: string, description: Only tickets of this queue are retried.}
        parent: {type: string, description: Only tickets with this parent are retried.}
        label: {type: string, description: Only tickets with this label are retried.}
        group: {type: string, description: Only tickets of this group are retried.}
    Retry:
      type: object
      description: The outcome of retrying many tickets.
      required: [retried]
      properties:
        retried:
          type: integer
          format: int64
          description: How many tickets were retried, by all the requests with this idempotency key.
    Counts:
      type: object
      description: How many tickets are in each state.
      required: [waiting, claimed, done, failed, cancelled]
      properties:
        waiting:
          type: integer
          format: int64
          description: Tickets that wait for a worker, including delayed and blocked ones.
        claimed: {type: integer, format: int64, description: Tickets that a worker has.}
        done: {type: integer, format: int64, description: Tickets that were completed.}
        failed:
          type: integer
          format: int64
          description: Tickets that get no further attempt unless they are retried.
        cancelled: {type: integer, format: int64, description: Tickets that were cancelled.}
    Queue:
      type: object
      description: The figures of one queue of a sequence.
      required: [name, counts, workers]
      properties:
        name: {type: string, description: The queue's name.}
        counts: {allOf: [{$ref: "#/components/schemas/Counts"}], description: Its tickets by state.}
        workers:
          type: integer
          format: int64
          description: How many requests for a claim are waiting for a ticket. Workers that are busy are not counted.
        delayed:
          type: integer
          format: int64
          description: How many waiting tickets cannot be claimed until their `not_before`.
        blocked:
          type: integer
          format: int64
          description: How many waiting tickets are behind an earlier ticket of their group.
    Sequence:
      type: object
      description: A sequence's settings and counts at one moment.
      required: [id, prefix, start, max_attempts, created_at, next, gaps, purged, counts, queues]
      properties:
        id: {type: string, description: The sequence's id.}
        prefix: {type: string, description: What each ticket's id starts with.}
        start: {type: integer, format: int64, description: The first ticket's number.}
        max_attempts:
          type: integer
          description: How many attempts a ticket gets before it is `failed`. 0 means no limit.
        backoff:
          allOf: [{$ref: "#/components/schemas/Backoff"}]
          description: How long a ticket waits after a failed attempt.
          x-go-type-skip-optional-pointer: false
        digits: {type: integer, description: How many digits the number in an id is padded to.}
        created_at: {type: string, format: date-time, description: When the sequence was created.}
        next: {type: integer, format: int64, description: The number that the next ticket gets.}
        gaps: {type: integer, format: int64, description: How many numbers imports and accepted losses skipped.}
        purged: {type: integer, format: int64, description: How many tickets have been purged.}
        counts: {allOf: [{$ref: "#/components/schemas/Counts"}], description: The tickets of all its queues by state.}
        queues: {type: array, description: Its queues., items: {$ref: "#/components/schemas/Queue"}}
    TicketRequest:
      type: object
      description: The content of a new ticket.
      additionalProperties: false
      properties:
        queue:
          type: string
          description: >-
            The queue that it waits in, of up to 128 bytes. A sequence can have 1,000 queues. The default is
            `default`.
        payload:
          description: Any JSON value of up to 256 KiB and 64 levels, such as the job to do.
          nullable: true
        parent:
          type: string
          description: Any text of up to 256 bytes by which to list related tickets. It never blocks a claim.
        labels:
          type: array
          description: Up to 32 different labels, of up to 256 bytes each, by which to list tickets.
          items: {type: string}
        group:
          type: string
          description: >-
            A name of up to 256 bytes. The ticket can be claimed only once every earlier ticket of this group is done
            or cancelled.
        delay:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long until the ticket can be claimed, up to 10 years.
        not_before:
          type: string
          format: date-time
          description: When the ticket can first be claimed, in place of `delay`.
        state:
          type: string
          description: >-
            The state that it starts in. The default is `waiting`. `done`, `failed` or `cancelled` makes a record that
            no worker takes.
        fingerprint:
          type: array
          description: >-
            Strings that identify the content, up to 64 KiB in all. While a ticket with the same list exists, that
            ticket is returned and none is created. No string may be blank.
          items: {type: string}
    Ticket:
      type: object
      description: A numbered record, which can also be a job for a worker.
      required: [id, number, state, queue, attempts, created_at, updated_at]
      properties:
        id: {type: string, description: "The sequence's prefix followed by the number, such as `T42`."}
        number: {type: integer, format: int64, description: Its number in the sequence.}
        state:
          type: string
          description: It is `waiting` or `claimed`, and finishes as `done`, `failed` or `cancelled`.
        queue: {type: string, description: The name of its queue.}
        parent: {type: string, description: The parent that it was created with.}
        labels: {type: array, description: The labels that it was created with., items: {type: string}}
        payload:
          description: The data that it was created with.
          nullable: true
        result:
          description: The data that was given when it was completed, failed, released or cancelled.
          nullable: true
        group: {type: string, description: The group within which it keeps its order.}
        error:
          type: string
          description: The text of its latest failure, or whose claim expired. Completing the ticket clears it.
        not_before: {type: string, format: date-time, description: When a delayed ticket can first be claimed.}
        traceparent:
          type: string
          description: >-
            The W3C trace context of the call that created the ticket, if that call was traced. A worker can continue
            or link to that trace.
          x-go-name: TraceParent
        attempts:
          type: integer
          description: >-
            How often it has been claimed since it was created or retried. A claim that was released does not count.
        worker: {type: string, description: The label of the worker that claimed it last.}
        claimed_until: {type: string, format: date-time, description: When its claim lapses unless it is extended.}
        created_at: {type: string, format: date-time, description: When it was created.}
        updated_at: {type: string, format: date-time, description: When its state last changed.}
    TicketPage:
      type: object
      description: A page of tickets.
      required: [items]
      properties:
        items: {type: array, description: The tickets of this page., items: {$ref: "#/components/schemas/Ticket"}}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
    ClaimRequest:
      type: object
      description: A worker's request for a ticket.
      additionalProperties: false
      properties:
        queue: {type: string, description: The queue to take a ticket from. The default is `default`.}
        worker: {type: string, description: "A label for operators, of up to 256 bytes."}
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            How long the claim lasts unless it is extended, from 100 ms to 24 hours. The default is 30 seconds.
          x-go-type-skip-optional-pointer: false
        wait:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: How long to wait if there is no ticket. By default there is no wait.
        provisional:
          type: boolean
          description: >-
            For a worker loop. Until `checkIn` has named the claim, its lapse spends no attempt. The worker must heed
            `check_in_first`.
    Claim:
      type: object
      description: A ticket that one worker has for a limited time.
      required: [ticket, claim, ttl]
      properties:
        ticket: {allOf: [{$ref: "#/components/schemas/Ticket"}], description: The claimed ticket.}
        claim: {type: string, description: "The secret that completes, fails, releases or extends the claim."}
        ttl: {allOf: [{$ref: "#/components/schemas/Duration"}], description: How long the claim has left.}
        check_in_first:
          type: boolean
          description: >-
            Set on a provisional claim if an earlier claim of the ticket has lapsed. The job must not begin before
            `checkIn` has named the claim.
    CheckInRequest:
      type: object
      description: The claims under which a worker's jobs are running.
      additionalProperties: false
      properties:
        running:
          type: array
          description: Up to 500 claims. A claim needs to be named only once, or to be extended after a cancellation.
          items: {$ref: "#/components/schemas/RunningClaim"}
    RunningClaim:
      type: object
      description: A claim under which a job is running.
      additionalProperties: false
      required: [number, claim]
      properties:
        number: {type: integer, format: int64, description: The ticket's number.}
        claim: {type: string, description: The secret from `claimTicket`.}
    CheckIn:
      type: object
      description: The answer to a check-in.
      required: [cancelled]
      properties:
        cancelled:
          type: array
          description: >-
            The numbers of the cancelled tickets that still have claims: those that the request names, and up to 1,000
            others.
          items: {type: integer, format: int64}
    TicketAction:
      type: object
      description: >-
        The body for completing, failing, releasing, extending or cancelling a ticket. Each of those operations says
        which fields it takes.
      additionalProperties: false
      properties:
        claim:
          type: string
          description: The secret from `claimTicket`. Every operation but `cancelTicket` requires it.
        error:
          type: string
          description: >-
            For `failTicket`, what went wrong. The ticket shows it without colour codes and control characters, and
            without its middle if it is over 4 KiB.
        final:
          type: boolean
          description: For `failTicket`, makes the ticket `failed` even if it has attempts left.
        delay:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            For `failTicket` and `releaseTicket`, how long until the ticket can be claimed again. It replaces the
            backoff.
        result:
          description: >-
            Any JSON value of up to 256 KiB and 64 levels, which the ticket keeps. `extendTicket` refuses it.
          nullable: true
        ttl:
          allOf: [{$ref: "#/components/schemas/Duration"}]
          description: >-
            For `extendTicket`, the claim's new `ttl`, from 100 ms to 24 hours. By default it keeps the one that it
            has.
          x-go-type-skip-optional-pointer: false
    TicketImport:
      type: object
      description: >-
        The report of an import of tickets. Except in a dry run, rows = superseded + added + unchanged + purged.
      required: [rows, superseded, added, unchanged, purged, gaps, gap_ranges, next]
      properties:
        rows: {type: integer, format: int64, description: How many rows of tickets the file has.}
        superseded:
          type: integer
          format: int64
          description: How many rows were ignored because a later row has the same id.
        added: {type: integer, format: int64, description: How many tickets were added. It is 0 in a dry run.}
        unchanged:
          type: integer
          format: int64
          description: How many tickets an earlier import of the same row had added.
        purged:
          type: integer
          format: int64
          description: How many rows were ignored because their numbers have been purged.
        gaps: {type: integer, format: int64, description: How many numbers the file skips.}
        gap_ranges:
          type: array
          description: The first 100 runs of skipped numbers, such as `T4-T6`.
          items: {type: string}
        next: {type: integer, format: int64, description: The number that the next ticket gets.}
        counts:
          allOf: [{$ref: "#/components/schemas/Counts"}]
          description: The file's tickets by the state in which they are imported.
        first: {type: string, description: The file's lowest id.}
        last: {type: string, description: The file's highest id.}
        header_line: {type: integer, description: "The line of the file's header, if it has one."}
        id_column: {type: string, description: The column that gave the ids.}
        state_column: {type: string, description: The column that gave the states.}
        sheet: {type: string, description: "The sheet that was read, if the file is a workbook."}
        skipped:
          type: array
          description: The lines above the header.
          items: {$ref: "#/components/schemas/SkippedLine"}
        notes:
          type: array
          description: Anything else that a person should check, such as other sheets or hidden rows.
          items: {type: string}
    PurgeRequest:
      type: object
      description: Which finished tickets to remove.
      additionalProperties: false
      required: [before]
      properties:
        before: {type: string, format: date-time, description: Tickets that finished before this time are removed.}
        records:
          type: boolean
          description: >-
            Also removes the tickets that were created as `done` with a fingerprint, such as invoice numbers. The same
            content would then get a second number.
    Purge:
      type: object
      description: The outcome of a purge.
      required: [purged]
      properties:
        purged: {type: integer, format: int64, description: How many tickets were removed.}
    CodeImport:
      type: object
      description: The report of an import of codes.
      required: [added, duplicates, rejected, problems]
      properties:
        added: {type: integer, format: int64, description: "How many codes were added, or would be after a dry run."}
        duplicates:
          type: integer
          format: int64
          description: How many codes were skipped because the file repeats them or the namespace already has them.
        rejected: {type: integer, format: int64, description: How many rows were not taken for codes.}
        problems:
          type: array
          description: >-
            The first 1,000 rows that were rejected, that belong to another campaign, or that differ from another code
            only in letter case.
          items: {$ref: "#/components/schemas/LineProblem"}
        header_line: {type: integer, description: "The line of the file's header, if it has one."}
        column: {type: integer, description: The number of the column that was read. The first is 1.}
        heading: {type: string, description: That column's cell in the header.}
        sheet: {type: string, description: "The sheet that was read, if the file is a workbook."}
        preview: {type: array, description: The first few codes that were read., items: {type: string}}
        last: {type: array, description: The last few codes that were read., items: {type: string}}
        skipped:
          type: array
          description: The lines above the header, and the odd rows that `skip_odd` left out. At most 1,000.
          items: {$ref: "#/components/schemas/SkippedLine"}
        notes:
          type: array
          description: Anything else that a person should check, such as other sheets or hidden rows.
          items: {type: string}
    SkippedLine:
      type: object
      description: A line that was left out as a title or an odd row.
      required: [line, text]
      properties:
        line: {type: integer, description: The line's number. The first is 1.}
        text: {type: string, description: The start of its text.}
    LineProblem:
      type: object
      description: A row of a file that was left out.
      required: [line, reason]
      properties:
        line: {type: integer, description: The line's number. The first is 1.}
        reason: {type: string, description: Why it was left out.}
    Withdrawal:
      type: object
      description: The outcome of withdrawing a pool's codes.
      required: [withdrawn, codes]
      properties:
        withdrawn: {type: integer, format: int64, description: How many codes were removed.}
        codes:
          type: array
          description: The codes that were removed, in the order in which they would have been issued.
          items: {type: string}
    RedeemRequest:
      type: object
      description: The order that redeems a coupon, or whose redemption is undone.
      additionalProperties: false
      required: [order]
      properties:
        order: {type: string, description: "Your id for the order, of up to 256 bytes."}
        user:
          type: string
          description: If it is given, the coupon must be this user's. Otherwise the error is `forbidden`.
    RevokeRequest:
      type: object
      description: What revoking a coupon gives back. By default it gives back nothing.
      additionalProperties: false
      properties:
        restock: {type: boolean, description: "Puts one unit back on offer, under a new code. A pool refuses this."}
        restore_limit: {type: boolean, description: Stops the coupon from counting against its user's limit.}
    TrimRequest:
      type: object
      description: Which events to drop.
      additionalProperties: false
      required: [through]
      properties:
        through:
          type: string
          description: The `id` of the last event to drop. Choose one that every reader has handled.
    Trim:
      type: object
      description: The outcome of trimming events.
      required: [trimmed]
      properties:
        trimmed: {type: integer, format: int64, description: How many events were dropped.}
    SequencePage:
      type: object
      description: A page of sequences.
      required: [items]
      properties:
        items: {type: array, description: The sequences of this page., items: {$ref: "#/components/schemas/Sequence"}}
        next: {type: string, description: The `cursor` of the next page. It is absent on the last page.}
