# A customer dimension that is loaded from a full extract.
# Open it with scdtui, move to Segment and press Space.
name: customer
table: dim.Customer
stage: stg.Customer
dialect: sqlserver

snapshots:
  source: ../sample-data/customer/source.csv
  target: ../sample-data/customer/target.csv
  history: ../sample-data/customer/history   # the eight monthly extracts before this one
  load_time: 2026-03-01 02:00:00

columns:
  - name: CustomerCode
    type: text(20)
    change: key
  - name: Name
    type: text(100)
    change: type1
  - name: Segment
    type: text(40)
    change: type2
  - name: City
    type: text(60)
    change: type2
  - name: Country          # one extract had some codes in lower case
    type: text(2)
    change: type2
  - name: Tier             # worked out each month from recent orders
    type: text(10)
    change: type2
  - name: Phone            # often filled in long after signup
    type: text(20)
    change: type2
  - name: Email
    type: text(120)
    change: type1
  - name: SignupDate
    type: date
    change: type0
  - name: LoadBatch
    type: integer
    change: audit

housekeeping:
  surrogate_key: CustomerKey
  valid_from: RowStartDate
  valid_to: RowEndDate
  current: RowIsCurrent
  inferred: RowIsInferred  # an order arrived before its customer
  type1_hash: RowHashType1
  type2_hash: RowHashType2

timeline:
  grain: millisecond
  end: inclusive
  open_end: 9999-12-31

rules:
  missing: close

facts:
  - name: sales
    table: fact.Sales
    path: ../sample-data/customer/sales.csv
    key: CustomerKey
    time: OrderDate
    measures: [Amount]
