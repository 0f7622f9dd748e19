ratelimit:
  admin.role: operator
  trusted-proxies: loopback
  policy:
    listed:
      paths: [/a, /b]
      rate: ${shop.limit:2}/h
    unused:
      paths: /open
      rate: 0/h
      mode: off
    orders:
      paths: /account/orders
      key: user
      rate: 1/h
      exempt: role:operator
    guesses:
      paths: /account/login
      stage: early
      rate: 2/h
      refundOn: 2xx
    missing.refund_on: 404
    mail.key: user
    search:
      paths: /api/search
      key: user
      rate: 1/s burst 5, 1000/month
rate-limit:
  http.headers: [ietf, legacy]
  of-its-own: 1
