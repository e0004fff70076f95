version: 1
as_of: 2025-08-12

tables:
  vehicles:
    synonyms: [unit]
    label: plate
    measure: repair_bill
    columns:
      depot: {synonyms: [yard, base]}
      vehicleType: {synonyms: [class]}
      odometer: {unit: miles, additive: false}
      days_since_service: {sql: as_of - lastServiceDate, unit: days, additive: false}
      repair_bill:
        sql: (SELECT coalesce(sum(w.partsCost + w.laborCost), 0) FROM workOrders w WHERE w.vehicleId = vehicles.vehicleId)
        unit: $
        description: Parts and labor on all of the vehicle's work orders.
  trips:
    synonyms: [run, journey]
    time: tripDate
    measure: revenue
    columns:
      miles: {unit: miles, synonyms: [distance]}
      revenue: {unit: $, synonyms: [billings]}
      fuelCost: {unit: $, synonyms: [fuel spend]}
      distance_band:
        sql: CASE WHEN miles < 100 THEN 'Local' WHEN miles < 300 THEN 'Regional' ELSE 'Long Haul' END
        values: [Local, Regional, Long Haul]
  workOrders:
    synonyms: [job, repair]
    time: openedDate
    span: [openedDate, closedDate]
    measure: job_cost
    columns:
      vendor: {synonyms: [garage]}
      job_cost: {sql: partsCost + laborCost, unit: $}

metrics:
  fuel_economy: {table: trips, sql: sum(miles) / sum(gallons), synonyms: [mpg, miles per gallon]}
  contribution: {table: trips, sql: sum(revenue - fuelCost), unit: $, additive: true, description: Revenue less fuel.}
  deadhead_ratio: {table: trips, sql: sum(emptyMiles) / sum(miles), unit: "%", synonyms: [empty running]}
  on_time_rate: {table: trips, sql: count(*) FILTER (minutesLate <= 15) / count(*), unit: "%", synonyms: [punctuality]}
  revenue_per_mile: {table: trips, sql: sum(revenue) / sum(miles), unit: $}
  maintenance_spend: {table: workOrders, sql: sum(job_cost), unit: $, additive: true, synonyms: [maintenance cost]}

rules:
  due_for_service:
    table: vehicles
    where: days_since_service > 180
    synonyms: [needs a service]
    show: [days_since_service, depot]
  replacement_candidate:
    table: vehicles
    where: odometer > 200000 OR modelYear <= 2015
    show: [odometer, modelYear]
  money_pit: {table: vehicles, where: repair_bill > 8000, show: [repair_bill]}
  service_failure: {table: trips, where: minutesLate > 60, description: Arrived more than an hour late.}
  stalled: {table: workOrders, where: closedDate IS NULL AND as_of - openedDate > 21, synonyms: [stuck]}
