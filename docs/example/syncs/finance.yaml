imports:
  budget:
    spreadsheet: FINANCE_SPREADSHEET_ID
    tab: Budget
    table: budget
    tags: [finance]
