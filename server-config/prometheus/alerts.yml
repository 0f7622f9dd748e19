groups:
  - name: weir
    rules:
      - alert: RateLimitStoreDown
        expr: ratelimit_store_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} cannot reach Redis, so its policies follow on-store-failure.'
      - alert: RateLimitRefusalSurge
        # Over a fifth of a policy's calls, and more than one a second.
        expr: |
          sum by (job, policy) (rate(ratelimit_decisions_total{outcome="refused"}[5m])) > 1
          and
          sum by (job, policy) (rate(ratelimit_decisions_total{outcome="refused"}[5m]))
            / sum by (job, policy) (rate(ratelimit_decisions_total[5m])) > 0.2
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Policy {{ $labels.policy }} refuses {{ $value | humanize }} calls a second.'
