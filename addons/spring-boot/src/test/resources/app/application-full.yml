ratelimit:
  admin.role: operator
  store: memory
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
    account:
      paths: [POST /stock/login, POST /basic/json]
      key: lower(param:username)
      rate: 5/15min
      refund-on: 2xx, 429
      ban: 15min
    basic: {paths: /basic/page, key: basic, rate: 5/15min, refund-on: [2xx, 429], ban: 15min}
    resolved: {paths: POST /resolved/login, key: account, rate: 5/15min, refund-on: [2xx, 429], ban: 15min}
    plain: {paths: POST /plain/login, rate: 5/min}
    early: {paths: POST /early/login, stage: early, key: "lower(param:username)", rate: 5/15min, refund-on: [2xx, 429], ban: 15min}
    redirect: {paths: POST /redirect/login, stage: early, key: "lower(param:username)", rate: 5/15min, refund-on: [302, 429], ban: 15min}
    address: {paths: /basic/address/*, stage: early, rate: 5/15min, refund-on: 2xx, ban: 15min}
    thrown: {paths: /basic/thrown, rate: 2/h, refund-on: [2xx, 5xx]}
    tenants: {paths: [/jwt/tenant, /opaque/tenant], key: "claim:tenant", rate: 3/min}
    plans: {paths: /jwt/plan, key: "claim:tenant", plan: "claim:plan", rate: 2/min, rate.pro: 100/min}
    routes: {paths: /routes/*, key: ip+route, rate: 2/h}
    missing.refund_on: 404
    mail.key: user
    search:
      paths: /api/search
      key: user
      rate: 1/s burst 5, 1000/month
rate-limit:
  http.headers: [ietf, legacy]
  of-its-own: 1
