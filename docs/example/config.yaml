# A project beside dbt. Try it with: sheetsync list
include: [syncs/*.yaml]

google:
  credentials: ${GOOGLE_CREDENTIALS}

warehouses:
  analytics: {dbt_profile: shop, dbt_target: prod}

defaults:
  schedule: "0 6 * * *"

default_target: dev
targets:
  dev:
    sandbox: ${SANDBOX_SPREADSHEET}
    warehouses:
      analytics: {dbt_profile: shop, dbt_target: dev}
  prod:
    alerts: {webhook: "${SLACK_WEBHOOK}"}
