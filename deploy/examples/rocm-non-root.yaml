# The render group's number differs between hosts, so the pod selects the nodes whose group it has.
# Yours: kubectl get nodes -L gpuinventory.io/amd.render-gid
apiVersion: v1
kind: Pod
metadata:
  name: rocm-non-root
spec:
  restartPolicy: Never
  nodeSelector:
    gpuinventory.io/rocm.ready: "true"
    gpuinventory.io/amd.render-gid: "109"
  securityContext:
    runAsNonRoot: true
    runAsUser: 65534
    supplementalGroups: [109]
  containers:
    - name: main
      image: rocm/dev-ubuntu-24.04
      command: [rocminfo]
      resources:
        limits: {amd.com/gpu: 1}
