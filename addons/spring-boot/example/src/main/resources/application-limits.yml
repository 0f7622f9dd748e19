ratelimit:
  strict: true
  policy:
    tenants:
      paths: /api/*
      key: claim:tenant
      plan: claim:plan
      rate: 3/min
      rate.pro: 100/min
    account:
      paths: POST /login
      key: lower(param:username)
      rate: 5/15min
      refund-on: 2xx, 429
      ban: 15min
    visitors:
      paths: /products/*
      rate: 10/min
shop.limits:
  search: 2/min
  bank: 2/h
  receipts: 1/h
