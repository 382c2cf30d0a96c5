# Scales the workers on the depth of the program queue. It needs KEDA, and no Prometheus.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: gaugeblock, namespace: gaugeblock}
spec:
  secretTargetRef:
    - {parameter: token, name: gaugeblock, key: autoscaler-token}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: worker, namespace: gaugeblock}
spec:
  scaleTargetRef: {name: worker}
  # Not 0: without a worker no front door is ready, so nothing would queue.
  minReplicaCount: 1
  maxReplicaCount: 32
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # The queue is empty between a trainer's steps, and a new worker takes a while to warm up.
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: metrics-api
      metricType: AverageValue
      authenticationRef: {name: gaugeblock}
      metadata:
        url: http://gaugeblock.gaugeblock.svc:8000/info
        authMode: bearer
        valueLocation: queues.program.jobs
        # Jobs for each worker: about ten seconds of work for its two slots.
        targetValue: "200"
