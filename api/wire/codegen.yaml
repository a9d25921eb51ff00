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
  # Declared by hand, in duration.go and results.go.
  exclude-schemas:
    - Acceptance
    - Audit
    - Campaign
    - CampaignPage
    - CodeImport
    - Counts
    - Coupon
    - CouponPage
    - CurrentWave
    - Duration
    - Event
    - EventPage
    - Holder
    - LineProblem
    - Lock
    - LockPage
    - Loss
    - Metadata
    - Queue
    - Refusals
    - Reservation
    - ReservationPage
    - Sequence
    - SequencePage
    - SkippedLine
    - Stopped
    - Ticket
    - TicketImport
    - TicketPage
    - Waiter
    - Wave
    - Waves
  skip-prune: true
  overlay:
    path: schemas-only.yaml
