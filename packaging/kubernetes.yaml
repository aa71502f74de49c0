# One mayi daemon with its own volume. docs/teams.md says how to load the image and fill the secret.
# An Ingress in front of the Service must do the TLS. For several replicas, use PostgreSQL: see docs/replicas.md.
apiVersion: v1
kind: Secret
metadata:
  name: mayi
stringData:
  mail-password: REPLACE-ME
  mayi.toml: |
    listen       = "0.0.0.0:8470"
    behind_proxy = true
    public_url   = "https://mayi.example.com"
    data_dir     = "/var/lib/mayi/data"
    approvers    = ["alice@example.com"]
    confirm      = true

    [mail]
    address      = "bridge@example.com"
    smtp         = "smtps://smtp.example.com"
    imap         = "imaps://imap.example.com"
    password_env = "MAYI_MAIL_PASSWORD"

    [grants]
    covers = "command"

    # Add the [[keys]] that 'mayi key new' prints, and the [[rules]] that 'mayi init' writes.
---
apiVersion: v1
kind: Service
metadata:
  name: mayi
spec:
  selector: {app: mayi}
  # While the mailbox is down the pod is not ready, but it still judges by its rules, and tells agents why nobody can be asked.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8470, targetPort: http}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: mayi
spec:
  serviceName: mayi
  replicas: 1
  selector:
    matchLabels: {app: mayi}
  template:
    metadata:
      labels: {app: mayi}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        # Changing the file's owner at each start would make the daemon check all of it.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: mayi
          image: registry.example.com/mayi:VERSION
          args: [serve, --log-format, json]
          env:
            - name: MAYI_MAIL_PASSWORD
              valueFrom:
                secretKeyRef: {name: mayi, key: mail-password}
          ports:
            - {name: http, containerPort: 8470}
          # After a crash the whole file is checked, which takes up to half a minute for a million requests.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/mayi, readOnly: true}
            - {name: data, mountPath: /var/lib/mayi}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          secret:
            secretName: mayi
            defaultMode: 0440
            items: [{key: mayi.toml, path: mayi.toml}]
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
