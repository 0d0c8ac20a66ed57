# kubectl apply -k serving
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes.yaml
images:
  - name: ntp-tf-serving
    newName: ntp-tf-serving  # where you pushed the image of ./Dockerfile
configMapGenerator:
  - name: ntp-tf-serving
    files: [models.config, batching.config, monitoring.config]
    options:
      disableNameSuffixHash: true  # so that moving a label restarts no pod
