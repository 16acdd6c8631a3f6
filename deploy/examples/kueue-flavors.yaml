# One flavor for each pool. Kueue ignores the selector keys of a pod that its flavors lack, so a profile's hint also has
# an affinity on model and partitioning: keep those two keys in every flavor.
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata:
  name: h100
spec:
  nodeLabels:
    gpuinventory.io/model: h100
    gpuinventory.io/partitioning: none
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata:
  name: h100-mig
spec:
  nodeLabels:
    gpuinventory.io/model: h100
    gpuinventory.io/partitioning: mig
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta1
kind: ResourceFlavor
metadata:
  name: mi300x
spec:
  nodeLabels:
    gpuinventory.io/model: mi300x
    gpuinventory.io/partitioning: none
    gpuinventory.io/usable: "true"
