server.address: 127.0.0.1
spring.profiles.active: limits
management.endpoint.health.show-details: always
management.health.diskspace.enabled: false
shop:
  bank-url: http://127.0.0.1:8089
  jwt-secret: a-secret-for-this-example-and-nothing-else
---
# Several nodes share their limits through the Redis that the shop has anyway.
spring.config.activate.on-profile: fleet
ratelimit.redis.url: spring
