# One file for all workloads. Its variables come from a Secret:
#   kubectl create secret generic sheetsync --from-file=GOOGLE_CREDENTIALS=key.json --from-literal=WAREHOUSE_URL=postgres://...
apiVersion: v1
kind: ConfigMap
metadata:
  name: sheetsync
data:
  config.yaml: |
    google:
      credentials: ${GOOGLE_CREDENTIALS}
      requests_per_minute: 30 # the two workloads share one account's 60
    warehouses:
      prod: ${WAREHOUSE_URL}
    defaults:
      spreadsheet: YOUR_SPREADSHEET_ID
      identifier: id
    syncs:
      sales-customers: {table: customers, schedule: "*/15 * * * *"}
      finance-invoices: {table: invoices}
      finance-refunds: {table: refunds}
