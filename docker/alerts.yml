# Example rules for Prometheus. Name this file under rule_files in prometheus.yml.
groups:
  - name: pixstat
    rules:
      - alert: DatasetDrift
        expr: pixstat_watch_failed == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.dataset }} fails a gate ({{ $labels.part }})"
          description: "Run: pixstat watch {{ $labels.dataset }} --server URL"
      - alert: DatasetDamage
        expr: pixstat_watch_damaged_images > pixstat_watch_damaged_images offset 1d
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.dataset }} has more damaged images than a day ago"
      - alert: DatasetNotChecked
        expr: pixstat_watch_error == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "the checks of {{ $labels.dataset }} end with an error"
      - alert: DatasetCheckOverdue
        expr: time() - pixstat_watch_last_success_timestamp_seconds > 2 * pixstat_watch_interval_seconds
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.dataset }} has missed a check"
