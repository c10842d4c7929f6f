defaults:
  spreadsheet: SALES_SPREADSHEET_ID
  tags: [sales]

syncs:
  customers: {dbt_model: customers, identifier: id, describe: true}
  recent-orders:
    query_file: recent_orders.sql
    tab: Orders {{today:%Y-%m}}
    identifier: id
    after: [customers]
