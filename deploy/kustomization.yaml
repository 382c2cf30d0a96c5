apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes.yaml
  - autoscaler.yaml
images:
  # Where you pushed what `make image` built.
  - {name: gaugeblock, newName: registry.example.com/gaugeblock, newTag: latest}
