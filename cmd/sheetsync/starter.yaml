# yaml-language-server: $schema=sheetsync.schema.json

google:
  # The path of a service account's key. Share the spreadsheet with the account, as an editor.
  credentials: ${GOOGLE_CREDENTIALS}

warehouses:
  # postgres://  redshift://  mysql://  sqlite:FILE  trino://  snowflake://  bigquery://  databricks://  sqlserver://
  main: ${WAREHOUSE_URL}

syncs:
  customers:
    query: select 1 as id, 'Example Ltd' as name, 49.5 as mrr
    spreadsheet: https://docs.google.com/spreadsheets/d/YOUR_SPREADSHEET_ID/edit
    tab: Customers
    identifier: id             # the column that tells one row from another
    mode: upsert               # update, upsert, add, mirror, append or overwrite
    schedule: "*/15 * * * *"   # for the worker; --now runs it at once
