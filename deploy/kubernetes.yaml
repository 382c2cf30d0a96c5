# docs/clusters.md says how to apply this, and docs/deployment.md explains the sizes.
apiVersion: v1
kind: Namespace
metadata:
  name: gaugeblock
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: front-door, namespace: gaugeblock}
spec:
  replicas: 2
  selector:
    matchLabels: {app: front-door}
  template:
    metadata:
      labels: {app: front-door}
    spec:
      automountServiceAccountToken: false
      # Or the Service below would set GAUGEBLOCK_PORT and its like.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: front-door
          image: gaugeblock
          args: [serve, --host=0.0.0.0, --port=8000]
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: gaugeblock, key: redis-password}
            - name: CALLERS
              valueFrom:
                secretKeyRef: {name: gaugeblock, key: tokens}
            - name: AUTOSCALER_TOKEN
              valueFrom:
                secretKeyRef: {name: gaugeblock, key: autoscaler-token}
            - {name: GAUGEBLOCK_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379/0"}
            - {name: GAUGEBLOCK_TOKENS, value: "$(CALLERS),autoscaler:$(AUTOSCALER_TOKEN)"}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          lifecycle:
            # Requests keep coming until every node has seen the pod leave its Service.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: gaugeblock, namespace: gaugeblock}
spec:
  selector: {app: front-door}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: front-door, namespace: gaugeblock}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: front-door}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: gaugeblock}
spec:
  # No replicas, so that applying this again does not undo the autoscaler's choice.
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Gives the pod an init, which reaps what a killed slot leaves behind.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: gaugeblock
          args: [worker, --slots=2, --alive-file=/tmp/alive]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: gaugeblock, key: redis-password}
            - {name: GAUGEBLOCK_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379/0"}
          # The file's age, not its presence: the volume outlives a restart of the container.
          startupProbe:
            exec: {command: [sh, -c, "find /tmp/alive -newermt '-10 seconds' | grep -q ."]}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            exec: {command: [sh, -c, "find /tmp/alive -newermt '-10 seconds' | grep -q ."]}
            timeoutSeconds: 5
          # Patient, since a worker is also not ready while Redis is down, and rides that out.
          livenessProbe:
            exec: {command: [sh, -c, "find /tmp/alive -newermt '-10 minutes' | grep -q ."]}
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 3Gi}
            # Above all that two slots can take at once, so that no answer can get another killed.
            limits: {memory: 14Gi}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: redis, namespace: gaugeblock}
spec:
  replicas: 1
  # Two at once would split the front doors from the workers.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7
          command: [redis-server]
          args: [--port, "6379", --save, "", --maxmemory, 1500mb, --requirepass, $(REDISCLI_AUTH)]
          ports:
            - {name: redis, containerPort: 6379}
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: gaugeblock, key: redis-password}
          readinessProbe:
            exec: {command: [sh, -c, "redis-cli -p 6379 ping | grep -q PONG"]}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: redis}
            failureThreshold: 6
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: redis, namespace: gaugeblock}
spec:
  selector: {app: redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
# Workers run model-written code: nothing reaches them, and they reach only Redis and DNS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: worker, namespace: gaugeblock}
spec:
  podSelector:
    matchLabels: {app: worker}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app: redis}
      ports:
        - {port: 6379, protocol: TCP}
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
# Whoever can write to Redis can forge rewards.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: redis, namespace: gaugeblock}
spec:
  podSelector:
    matchLabels: {app: redis}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app, operator: In, values: [front-door, worker]}
      ports:
        - {port: 6379, protocol: TCP}
