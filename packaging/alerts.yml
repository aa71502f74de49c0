# Example alerts for Prometheus, for a scrape job named "mayi". docs/operations.md has the job.
groups:
  - name: mayi
    rules:
      - alert: MayiDown
        expr: up{job="mayi"} == 0 or absent(up{job="mayi"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: mayi does not answer, so agents are denied whatever they ask.

      - alert: MayiStoreFailing
        expr: mayi_store_up == 0 or (sum without (code) (increase(mayi_api_errors_total{code="unavailable"}[5m])) > 3)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: mayi cannot take requests. Look for a full disk, a lost database or failing mail.

      - alert: MayiInboxUnread
        expr: max by (job) (mayi_inbox_read_age_seconds) > 300
        labels: {severity: critical}
        annotations:
          summary: The inbox was last read {{ $value | humanizeDuration }} ago, so no reply is heard. Run mayi doctor.

      - alert: MayiLoginRefused
        expr: max by (job) (mayi_inbox_login_refused) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The mail server refuses mayi's login. Renew the password, or run mayi login.

      - alert: MayiCannotAsk
        expr: sum by (job, via) (increase(mayi_outcomes_total{via=~"transport|permanent-failure"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Requests are denied via {{ $labels.via }}, because nobody could be asked. Their reasons say why.

      - alert: MayiMailBacklog
        expr: max by (job) (mayi_mail_queue_depth) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The mail queue has not been empty for ten minutes. Sending fails, or mail.per_minute is too low.

      - alert: MayiNobodyAnswers
        expr: >-
          sum by (job) (increase(mayi_outcomes_total{via="timeout"}[6h])) >= 3
          and sum by (job) (increase(mayi_outcomes_total{via="human"}[6h])) == 0
        labels: {severity: warning}
        annotations:
          summary: Requests time out and none is answered. The mail may be landing in the approvers' junk folders.

      - alert: MayiRepliesIgnored
        expr: sum by (job) (increase(mayi_ignored_replies_total[1h])) > 3
        labels: {severity: warning}
        annotations:
          summary: Replies came but did not count. The audit log says why; an approver may need an alias.

      - alert: MayiUnknownKey
        expr: sum by (job) (increase(mayi_api_errors_total{code="unauthorized"}[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Something keeps calling with a key that mayi does not know.

      - alert: MayiCertificateExpiring
        expr: mayi_tls_expiry_timestamp_seconds - time() < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: mayi's certificate expires within a week. Renew it, and reload the daemon.
