# promtool test rules deploy/alerts_test.yml
# Each series is sound, or nearly, for ten minutes, and then goes wrong.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'courierd_rpc_calls_total{method="OrderService/CreateOrder",code="OK"}', values: 0+85x50}
      - {series: 'courierd_rpc_calls_total{method="OrderService/CreateOrder",code="Unavailable"}', values: 0+5x10 65+15x40}
      - {series: 'courierd_rpc_calls_total{method="OrderService/CreateOrder",code="InvalidArgument"}', values: 0+500x50}
    alert_rule_test:
      - {eval_time: 20m, alertname: CourierdOrdersFailing}
      - eval_time: 35m
        alertname: CourierdOrdersFailing
        exp_alerts:
          - exp_labels: {severity: P1}
            exp_annotations: {summary: "Under 90% of orders are being created."}
  - interval: 1m
    input_series:
      - {series: 'up{job="courierd",instance="a"}', values: 1+0x10 0+0x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdNoNodeUp}
      - eval_time: 35m
        alertname: CourierdNoNodeUp
        exp_alerts:
          - exp_labels: {severity: P1}
            exp_annotations: {summary: "No node answers Prometheus."}
  - interval: 1m
    input_series:
      - {series: 'courierd_database_up{instance="a"}', values: 1+0x10 0+0x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdDatabaseDown}
      - eval_time: 35m
        alertname: CourierdDatabaseDown
        exp_alerts:
          - exp_labels: {severity: P1}
            exp_annotations: {summary: "No node can use the database."}
  - interval: 1m
    input_series:
      - {series: 'courierd_database_trouble{cause="disk_full",instance="a"}', values: 0+0x10 1+0x40}
      - {series: 'courierd_database_trouble{cause="no_answer",instance="b"}', values: 1+0x51}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdDatabaseNotWriting}
      - eval_time: 35m
        alertname: CourierdDatabaseNotWriting
        exp_alerts:
          - exp_labels: {severity: P1, cause: disk_full}
            exp_annotations: {summary: "The database takes no writes. The cause is disk_full."}
  - interval: 1m
    input_series:
      - {series: 'courierd_shard_up{instance="a",shard="-80"}', values: 1+0x10 0+0x40}
      - {series: 'courierd_shard_up{instance="a",shard="80-"}', values: 1+0x51}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdShardDown}
      - eval_time: 35m
        alertname: CourierdShardDown
        exp_alerts:
          - exp_labels: {severity: P1, shard: "-80"}
            exp_annotations: {summary: "Shard -80 is not serving, so its cities have stopped."}
  - interval: 1m
    input_series:
      - {series: 'courierd_replica_lag_seconds{instance="a"}', values: 2+0x10 62+60x40}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdReplicaLate}
      - eval_time: 35m
        alertname: CourierdReplicaLate
        exp_alerts:
          - exp_labels: {severity: P2}
            exp_annotations: {summary: "The replica is over a minute behind or does not answer, so reports read the primary."}
  - interval: 1m
    input_series:
      - {series: 'courierd_city_owned{city="beijing",instance="a"}', values: 1+0x10 0+0x40}
      - {series: 'courierd_city_owned{city="beijing",instance="b"}', values: 0+0x51}
    alert_rule_test:
      - {eval_time: 11m, alertname: CourierdCityHasNoOwner}
      - eval_time: 35m
        alertname: CourierdCityHasNoOwner
        exp_alerts:
          - exp_labels: {severity: P1, city: beijing}
            exp_annotations: {summary: "beijing has no owner."}
  - interval: 1m
    input_series:
      # One failure that does not come back wakes nobody.
      - {series: 'courierd_city_failing{city="beijing",instance="a"}', values: 0 0 1 1 0+0x6 1+0x40}
      - {series: 'courierd_city_failing{city="beijing",instance="b"}', values: 0+0x51}
      - {series: 'courierd_city_failing{city="tianjin",instance="a"}', values: 0+0x51}
    alert_rule_test:
      - {eval_time: 3m, alertname: CourierdCityFailing}
      - eval_time: 35m
        alertname: CourierdCityFailing
        exp_alerts:
          - exp_labels: {severity: P1, city: beijing}
            exp_annotations: {summary: "beijing keeps failing, and may be making no offers."}
  - interval: 1m
    input_series:
      - {series: 'courierd_oldest_waiting_seconds{city="beijing"}', values: 800+0x10 1000+0x40}
    alert_rule_test:
      - {eval_time: 15m, alertname: CourierdOrdersWaiting}
      - eval_time: 35m
        alertname: CourierdOrdersWaiting
        exp_alerts:
          - exp_labels: {severity: P2, city: beijing}
            exp_annotations: {summary: "An order in beijing has waited over 15 minutes for a courier."}
  - interval: 1m
    input_series:
      - {series: 'courierd_dispatch_attempts_total{city="beijing"}', values: 0+100x50}
      - {series: 'courierd_dispatch_failures_total{city="beijing"}', values: 0+5x10 100+50x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: CourierdDispatchFailing}
      - eval_time: 35m
        alertname: CourierdDispatchFailing
        exp_alerts:
          - exp_labels: {severity: P2, city: beijing}
            exp_annotations: {summary: "Over 10% of orders in beijing reach the dispatchers' queue."}
  - interval: 1m
    input_series:
      - {series: 'courierd_deadline_lateness_seconds_bucket{city="beijing",le="1"}', values: 0+60x10 600+0x40}
      - {series: 'courierd_deadline_lateness_seconds_bucket{city="beijing",le="30"}', values: 0+60x50}
      - {series: 'courierd_deadline_lateness_seconds_bucket{city="beijing",le="+Inf"}', values: 0+60x50}
    alert_rule_test:
      - {eval_time: 15m, alertname: CourierdDeadlinesLate}
      - eval_time: 35m
        alertname: CourierdDeadlinesLate
        exp_alerts:
          - exp_labels: {severity: P2, city: beijing}
            exp_annotations: {summary: "Timeouts in beijing fire over 5 s late."}
  - interval: 1m
    input_series:
      - {series: 'courierd_rpc_duration_seconds_bucket{method="OrderService/CreateOrder",le="0.25"}', values: 0+60x10 600+0x40}
      - {series: 'courierd_rpc_duration_seconds_bucket{method="OrderService/CreateOrder",le="4"}', values: 0+60x50}
      - {series: 'courierd_rpc_duration_seconds_bucket{method="OrderService/CreateOrder",le="+Inf"}', values: 0+60x50}
    alert_rule_test:
      - {eval_time: 20m, alertname: CourierdOrdersSlow}
      - eval_time: 35m
        alertname: CourierdOrdersSlow
        exp_alerts:
          - exp_labels: {severity: P2}
            exp_annotations: {summary: "Creating an order takes over a second."}
  - interval: 1m
    input_series:
      - {series: 'courierd_ready{instance="a"}', values: 1+0x10 0+0x40}
    alert_rule_test:
      - {eval_time: 12m, alertname: CourierdNodeDown}
      - eval_time: 35m
        alertname: CourierdNodeDown
        exp_alerts:
          - exp_labels: {severity: P2, instance: a}
            exp_annotations: {summary: "a is down or not ready."}
  - interval: 1m
    input_series:
      - {series: 'courierd_unlinked_nodes{instance="a"}', values: 0+0x10 1+0x40}
    alert_rule_test:
      - {eval_time: 12m, alertname: CourierdLinkBroken}
      - eval_time: 35m
        alertname: CourierdLinkBroken
        exp_alerts:
          - exp_labels: {severity: P2, instance: a}
            exp_annotations: {summary: "a has no link to a live node."}
  - interval: 1m
    input_series:
      - {series: 'courierd_etcd_up{instance="a"}', values: 1+0x10 0+0x40}
    alert_rule_test:
      - {eval_time: 12m, alertname: CourierdEtcdDown}
      - eval_time: 35m
        alertname: CourierdEtcdDown
        exp_alerts:
          - exp_labels: {severity: P2, instance: a}
            exp_annotations: {summary: "a cannot reach etcd."}
  - interval: 1m
    input_series:
      - {series: 'courierd_outbox_backlog{city="beijing",to="webhooks"}', values: 900+0x10 2000+0x40}
    alert_rule_test:
      - {eval_time: 25m, alertname: CourierdEventsBacklog}
      - eval_time: 35m
        alertname: CourierdEventsBacklog
        exp_alerts:
          - exp_labels: {severity: P3, city: beijing, to: webhooks}
            exp_annotations: {summary: "Events of beijing are piling up for webhooks."}
  - interval: 1m
    input_series:
      - {series: 'courierd_dead_letters{city="beijing"}', values: 0+0x10 2+0x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: CourierdDeadLetters}
      - eval_time: 35m
        alertname: CourierdDeadLetters
        exp_alerts:
          - exp_labels: {severity: P3, city: beijing}
            exp_annotations: {summary: "beijing has dead letters."}
  - interval: 1m
    input_series:
      - {series: 'courierd_stale_rate_orders_total{city="beijing"}', values: 0+0x10 1+0x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: CourierdStaleExchangeRate}
      - eval_time: 35m
        alertname: CourierdStaleExchangeRate
        exp_alerts:
          - exp_labels: {severity: P3, city: beijing}
            exp_annotations: {summary: "Orders in beijing are priced at an old exchange rate."}
  - interval: 1m
    input_series:
      - {series: 'courierd_streams', values: 100+0x51}
      - {series: 'courierd_ignored_fixes_total{reason="FIX_INACCURATE"}', values: 0+60x10 3600+3000x40}
    alert_rule_test:
      - {eval_time: 25m, alertname: CourierdFixesIgnored}
      - eval_time: 35m
        alertname: CourierdFixesIgnored
        exp_alerts:
          - exp_labels: {severity: P3}
            exp_annotations: {summary: "Couriers' fixes are being ignored."}
  - interval: 1m
    input_series:
      - {series: 'courierd_chat_failures_total{instance="a"}', values: 0+0x10 1+1x40}
    alert_rule_test:
      - {eval_time: 30m, alertname: CourierdChatFailing}
      - eval_time: 35m
        alertname: CourierdChatFailing
        exp_alerts:
          - exp_labels: {severity: P2, instance: a}
            exp_annotations: {summary: "The chat robot takes no alerts from a."}
