# What the retail demo's data means. Anything left out here is inferred from the files.
version: 1
as_of: 2026-06-30

tables:
  products:
    key: product_id
    label: product_name
    columns:
      list_price: {unit: $, additive: false}
      unit_cost: {unit: $, additive: false}

  customers:
    key: customer_id
    label: customer_name
    time: signup_date

  orders:
    key: order_id
    time: order_date
    columns:
      channel: {synonyms: [sales channel]}

  order_items:
    synonyms: [order line]
    key: order_item_id
    measure: revenue
    columns:
      quantity: {synonyms: [units, units sold]}
      unit_price: {unit: $, additive: false}
      discount: {unit: "%", additive: false}
      revenue: {unit: $, synonyms: [sales, sell]}
      profit:
        sql: revenue - quantity * products.unit_cost
        kind: decimal
        unit: $
        synonyms: [gross profit]
        description: revenue less the cost of the goods sold

  sales_targets:
    words: plan line
    key: [target_month, region]
    time: target_month
    measure: target_amount
    columns:
      target_amount: {unit: $}

relationships:
  - {from: orders.customer_id, to: customers.customer_id}
  - {from: order_items.order_id, to: orders.order_id}
  - {from: order_items.product_id, to: products.product_id}

metrics:
  target:
    table: sales_targets
    sql: sum(target_amount)
    unit: $
    additive: true
    synonyms: [sales target]
    description: the revenue planned for each month and region
  average_order_value:
    table: order_items
    sql: sum(revenue) / count(DISTINCT order_id)
    unit: $
    synonyms: [aov, basket size]
    description: revenue divided by the number of orders
  gross_margin:
    table: order_items
    sql: sum(profit) / nullif(sum(revenue), 0)
    unit: "%"
    synonyms: [margin, profit margin]
    description: profit as a share of revenue
