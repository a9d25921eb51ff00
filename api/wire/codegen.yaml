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
    - Audit
    - Campaign
    - CampaignPage
    - Coupon
    - CouponPage
    - CurrentWave
    - Duration
    - Event
    - EventPage
    - Holder
    - Lock
    - LockPage
    - Metadata
    - Refusals
    - Reservation
    - ReservationPage
    - Ticket
    - TicketPage
    - Waiter
    - Wave
    - Waves
  skip-prune: true
  overlay:
    path: schemas-only.yaml
