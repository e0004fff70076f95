# What the receivables demo's data means. Anything left out here is inferred from the files.
version: 1
as_of: 2026-06-30

tables:
  customers:
    synonyms: [account, client, debtor]
    key: customer_id
    label: customer_name
    time: customer_since
    measure: overdue_balance
    columns:
      collector: {synonyms: [collections agent]}
      payment_terms_days: {words: payment terms, role: dimension, unit: days, additive: false, synonyms: [terms]}
      credit_limit: {unit: $, additive: true}
      outstanding_balance:
        sql: >-
          (SELECT coalesce(sum(open_amount), 0) FROM invoices
          WHERE invoices.customer_id = customers.customer_id AND unpaid)
        kind: decimal
        unit: $
        synonyms: [balance, exposure]
        description: what is left to pay on the customer's invoices, due or not
      overdue_balance:
        sql: >-
          (SELECT coalesce(sum(open_amount), 0) FROM invoices
          WHERE invoices.customer_id = customers.customer_id AND unpaid AND due_date < as_of)
        kind: decimal
        unit: $
        synonyms: [past due balance, overdue amount, arrears]
        description: what is left to pay on the customer's invoices that are past their due date
      oldest_days_past_due:
        sql: >-
          (SELECT greatest(coalesce(as_of - min(due_date), 0), 0) FROM invoices
          WHERE invoices.customer_id = customers.customer_id AND unpaid)
        kind: integer
        unit: days
        description: how late the customer's oldest unpaid invoice is
      open_commitments:
        sql: >-
          (SELECT count(*) FROM payment_commitments
          WHERE payment_commitments.customer_id = customers.customer_id AND status = 'Open')
        kind: integer
        description: the customer's promises to pay that are neither kept nor broken yet
      recent_broken_commitments:
        sql: >-
          (SELECT count(*) FROM payment_commitments
          WHERE payment_commitments.customer_id = customers.customer_id
          AND status = 'Broken' AND promised_date > as_of - 90)
        kind: integer
        description: the customer's promises to pay that were broken in the last 90 days

  invoices:
    synonyms: [bill]
    key: invoice_id
    time: invoice_date
    measure: amount
    span: [invoice_date, closed_date]
    columns:
      amount: {words: invoice amount, unit: $, synonyms: [sales, revenue, billings, amount invoiced]}
      amount_paid: {unit: $}
      amount_written_off: {unit: $, synonyms: [bad debt]}
      closed_date:
        sql: coalesce(paid_date, written_off_date)
        kind: date
        description: the day the invoice was paid in full or written off
      unpaid:
        sql: status IN ('Open', 'Partly paid')
        kind: boolean
        description: neither paid in full nor written off
      open_amount:
        sql: amount - amount_paid - amount_written_off
        kind: decimal
        unit: $
        synonyms: [amount due, balance]
        description: the invoice amount less what has been paid or written off
      days_past_due:
        sql: CASE WHEN unpaid THEN greatest(as_of - due_date, 0) END
        kind: integer
        unit: days
        synonyms: [days overdue, dpd]
        description: days since the due date, for unpaid invoices only; 0 until then
      days_to_pay:
        sql: paid_date - invoice_date
        kind: integer
        unit: days
        description: days from the invoice date to payment in full, for paid invoices only
      aging_bucket:
        sql: >-
          CASE WHEN NOT unpaid THEN NULL
          WHEN due_date >= as_of THEN 'current'
          WHEN as_of - due_date <= 30 THEN '1-30'
          WHEN as_of - due_date <= 60 THEN '31-60'
          WHEN as_of - due_date <= 90 THEN '61-90'
          ELSE 'over 90' END
        kind: text
        values: [current, 1-30, 31-60, 61-90, over 90]
        applies_to: unpaid
        synonyms: [aging, ageing, ageing bucket, age bucket, bucket]
        description: unpaid invoices only, by days past due
      times_chased:
        sql: (SELECT count(*) FROM dunning_contacts WHERE dunning_contacts.invoice_id = invoices.invoice_id)
        kind: integer
        description: the number of dunning contacts about the invoice
      open_disputes:
        sql: (SELECT count(*) FROM disputes WHERE disputes.invoice_id = invoices.invoice_id AND status = 'Open')
        kind: integer
        description: the invoice's disputes that are not resolved

  payments:
    synonyms: [receipt]
    key: payment_id
    time: payment_date
    measure: amount
    columns:
      amount: {words: payment amount, unit: $, synonyms: [cash collected, collected, collections]}
      method: {words: payment method}

  dunning_contacts:
    synonyms: [contact]
    key: contact_id
    time: contact_date
    columns:
      stage: {values: [Reminder, Second notice, Collector call, Final notice, Demand]}

  disputes:
    key: dispute_id
    time: opened_date
    measure: disputed_amount
    span: [opened_date, resolved_date]
    columns:
      disputed_amount: {unit: $}
      days_open:
        sql: coalesce(resolved_date, as_of) - opened_date
        kind: integer
        unit: days
        description: days from opening to resolution, or so far

  payment_commitments:
    synonyms: [commitment, promise, promise to pay]
    key: commitment_id
    time: made_date
    measure: promised_amount
    columns:
      promised_amount: {unit: $}

  payment_plans:
    synonyms: [plan]
    key: plan_id
    time: start_date
    measure: plan_amount
    columns:
      plan_amount: {unit: $}
      installments: {additive: false}

relationships:
  - {from: invoices.customer_id, to: customers.customer_id}
  - {from: payments.invoice_id, to: invoices.invoice_id}
  - {from: dunning_contacts.invoice_id, to: invoices.invoice_id}
  - {from: disputes.invoice_id, to: invoices.invoice_id}
  - {from: payment_commitments.customer_id, to: customers.customer_id}
  - {from: payment_plans.customer_id, to: customers.customer_id}

metrics:
  outstanding_balance:
    table: invoices
    sql: sum(open_amount)
    where: unpaid
    unit: $
    additive: true
    synonyms: [outstanding, receivables, accounts receivable, ar, owed]
    description: what is left to pay on unpaid invoices, due or not
  overdue_balance:
    table: invoices
    sql: sum(open_amount)
    where: unpaid AND due_date < as_of
    unit: $
    additive: true
    synonyms: [past due balance, overdue amount, arrears]
    description: what is left to pay on invoices that are past their due date
  dso:
    words: DSO
    table: invoices
    sql: 90 * sum(open_amount) / nullif(sum(amount) FILTER (WHERE invoice_date > as_of - 90 AND invoice_date <= as_of), 0)
    unit: days
    synonyms: [days sales outstanding]
    description: the outstanding balance divided by the amount invoiced in the last 90 days, times 90
  overdue_rate:
    table: invoices
    sql: avg(CASE WHEN paid_date <= due_date THEN 0 ELSE 1 END)
    where: due_date < as_of
    unit: "%"
    synonyms: [late payment rate, late rate]
    description: of the invoices that have fallen due, the share not paid in full by their due date

rules:
  overdue_invoice:
    words: overdue
    table: invoices
    where: unpaid AND due_date < as_of
    show: [open_amount, days_past_due]
    synonyms: [past due]
    description: the invoice is unpaid and past its due date
  overdue_account:
    words: overdue
    table: customers
    where: overdue_balance > 0
    show: [overdue_balance, oldest_days_past_due]
    synonyms: [past due, delinquent, in arrears]
    description: the customer has an unpaid invoice past its due date
  over_credit_limit:
    table: customers
    where: outstanding_balance > credit_limit
    show: [outstanding_balance, credit_limit]
    synonyms: [over limit, over the limit]
    description: the outstanding balance is above the credit limit
  credit_hold:
    table: customers
    where: (oldest_days_past_due >= 60 AND open_commitments = 0) OR outstanding_balance > credit_limit
    source: policies/collections-policy.md
    quote: >-
      An account goes on credit hold when it has an invoice 60 or more days past due and no open payment
      commitment, or when its outstanding balance is over its credit limit.
    show: [overdue_balance, oldest_days_past_due, open_commitments, outstanding_balance, credit_limit]
    synonyms: [hold, credit block, credit stop]
    description: an invoice 60 or more days past due with no open payment commitment, or a balance over the credit limit
  high_priority:
    table: customers
    where: overdue_balance >= 25000 AND oldest_days_past_due > 30
    source: policies/collections-policy.md
    quote: >-
      An account is high priority when its overdue balance is $25,000 or more and its oldest unpaid invoice is
      more than 30 days past due.
    show: [overdue_balance, oldest_days_past_due, collector]
    synonyms: [priority, prioritize, prioritise]
    description: $25,000 or more overdue, with an invoice more than 30 days past due
  escalation:
    table: customers
    where: overdue_balance > 100000 OR recent_broken_commitments >= 3
    source: policies/collections-policy.md
    quote: >-
      Escalate an account to the credit manager when its overdue balance is more than $100,000, or when it has
      broken three or more payment commitments in the last 90 days.
    show: [overdue_balance, recent_broken_commitments, collector]
    synonyms: [escalate, escalated]
    description: more than $100,000 overdue, or three or more commitments broken in the last 90 days
  plan_eligibility:
    words: eligible for a payment plan
    table: customers
    where: >-
      overdue_balance >= 5000 AND NOT EXISTS (SELECT 1 FROM payment_plans
      WHERE payment_plans.customer_id = customers.customer_id AND status IN ('Active', 'Defaulted'))
    source: policies/collections-policy.md
    quote: >-
      A payment plan may be offered to an account that has at least $5,000 overdue, has no active plan, and has
      never defaulted on one.
    show: [overdue_balance, oldest_days_past_due]
    synonyms: [qualify for a payment plan, offered a payment plan]
    description: at least $5,000 overdue, with no active or defaulted plan
  write_off:
    words: write-off
    table: invoices
    # `unpaid` changes no result, but spares the two subqueries a million settled invoices.
    where: unpaid AND days_past_due >= 180 AND times_chased >= 3 AND open_disputes = 0
    source: policies/collections-policy.md
    quote: >-
      An invoice can be written off when it is 180 or more days past due, has been chased at least three times,
      and has no open dispute.
    show: [open_amount, days_past_due, times_chased]
    synonyms: [write off, eligible for write-off, can be written off, should be written off]
    description: 180 or more days past due, chased at least three times, with no open dispute
  dispute_review:
    table: disputes
    where: status = 'Open' AND days_open > 30
    source: policies/collections-policy.md
    quote: A dispute that has been open for more than 30 days must be reviewed by the credit manager.
    show: [disputed_amount, days_open, reason]
    synonyms: [need review]
    description: the dispute has been open for more than 30 days
