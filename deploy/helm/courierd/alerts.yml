# docs/operate/runbook.md says what to do about each.
# P1 wakes somebody, P2 is for whoever is on duty, and P3 can wait for the morning.
groups:
  - name: courierd
    rules:
      - alert: CourierdOrdersFailing
        expr: |-
          sum(rate(courierd_rpc_calls_total{method="OrderService/CreateOrder",code=~"Unavailable|Internal|Unknown|DeadlineExceeded|ResourceExhausted"}[2m]))
          / sum(rate(courierd_rpc_calls_total{method="OrderService/CreateOrder",code!~"InvalidArgument|Unauthenticated|PermissionDenied|NotFound|AlreadyExists|FailedPrecondition|Canceled"}[2m])) > 0.1
        for: 10m
        labels: {severity: P1}
        annotations:
          summary: "Under 90% of orders are being created."
      - alert: CourierdNoNodeUp
        expr: absent(up{job="courierd"} == 1)
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "No node answers Prometheus."
      - alert: CourierdDatabaseDown
        expr: max(courierd_database_up) == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "No node can use the database."
      # The cause may clear for moments, when a small write fits.
      - alert: CourierdDatabaseNotWriting
        expr: max by (cause) (max_over_time(courierd_database_trouble{cause!="no_answer"}[1m])) == 1
        for: 2m
        labels: {severity: P1}
        annotations:
          summary: "The database takes no writes. The cause is {{ $labels.cause }}."
      - alert: CourierdCityHasNoOwner
        expr: max by (city) (courierd_city_owned{city!=""}) == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "{{ $labels.city }} has no owner."
      - alert: CourierdCityFailing
        expr: max by (city) (courierd_city_failing) == 1
        for: 2m
        labels: {severity: P1}
        annotations:
          summary: "{{ $labels.city }} keeps failing, and may be making no offers."
      - alert: CourierdOrdersWaiting
        expr: max by (city) (courierd_oldest_waiting_seconds) > 900
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: "An order in {{ $labels.city }} has waited over 15 minutes for a courier."
      - alert: CourierdDispatchFailing
        expr: |-
          sum by (city) (rate(courierd_dispatch_failures_total[10m]))
          / sum by (city) (rate(courierd_dispatch_attempts_total[10m])) > 0.1
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "Over 10% of orders in {{ $labels.city }} reach the dispatchers' queue."
      - alert: CourierdDeadlinesLate
        expr: histogram_quantile(0.99, sum by (city, le) (rate(courierd_deadline_lateness_seconds_bucket[5m]))) > 5
        for: 5m
        labels: {severity: P2}
        annotations:
          summary: "Timeouts in {{ $labels.city }} fire over 5 s late."
      - alert: CourierdOrdersSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(courierd_rpc_duration_seconds_bucket{method="OrderService/CreateOrder"}[5m]))) > 1
        for: 10m
        labels: {severity: P2}
        annotations:
          summary: "Creating an order takes over a second."
      - alert: CourierdNodeDown
        expr: up{job="courierd"} == 0 or courierd_ready == 0
        for: 2m
        labels: {severity: P2}
        annotations:
          summary: "{{ $labels.instance }} is down or not ready."
      - alert: CourierdLinkBroken
        expr: courierd_unlinked_nodes > 0
        for: 2m
        labels: {severity: P2}
        annotations:
          summary: "{{ $labels.instance }} has no link to a live node."
      - alert: CourierdEtcdDown
        expr: courierd_etcd_up == 0
        for: 2m
        labels: {severity: P2}
        annotations:
          summary: "{{ $labels.instance }} cannot reach etcd."
      - alert: CourierdShardDown
        expr: min by (shard) (courierd_shard_up) == 0
        for: 1m
        labels: {severity: P1}
        annotations:
          summary: "Shard {{ $labels.shard }} is not serving, so its cities have stopped."
      - alert: CourierdReplicaLate
        expr: max(courierd_replica_lag_seconds) > 60
        for: 2m
        labels: {severity: P2}
        annotations:
          summary: "The replica is over a minute behind or does not answer, so reports read the primary."
      - alert: CourierdChatFailing
        expr: increase(courierd_chat_failures_total[15m]) > 0
        for: 20m
        labels: {severity: P2}
        annotations:
          summary: "The chat robot takes no alerts from {{ $labels.instance }}."
      - alert: CourierdEventsBacklog
        expr: sum by (city, to) (courierd_outbox_backlog) > 1000
        for: 15m
        labels: {severity: P3}
        annotations:
          summary: "Events of {{ $labels.city }} are piling up for {{ $labels.to }}."
      - alert: CourierdDeadLetters
        expr: sum by (city) (courierd_dead_letters) > 0
        for: 10m
        labels: {severity: P3}
        annotations:
          summary: "{{ $labels.city }} has dead letters."
      - alert: CourierdStaleExchangeRate
        expr: sum by (city) (increase(courierd_stale_rate_orders_total[1h])) > 0
        labels: {severity: P3}
        annotations:
          summary: "Orders in {{ $labels.city }} are priced at an old exchange rate."
      - alert: CourierdFixesIgnored
        expr: sum(rate(courierd_ignored_fixes_total[10m])) / sum(courierd_streams) > 0.05
        for: 15m
        labels: {severity: P3}
        annotations:
          summary: "Couriers' fixes are being ignored."
