shop:
  target: dev
  outputs:
    dev:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('PGPORT', 5432) | int }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'shop') }}"
      schema: analytics
    prod:
      type: postgres
      host: db.example.com
      port: 5432
      user: sheetsync
      password: "{{ env_var('PROD_PASSWORD') }}"
      dbname: shop
      schema: analytics
