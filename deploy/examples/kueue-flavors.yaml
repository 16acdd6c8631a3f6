# One flavor for each pool. Kueue ignores the selector keys of a pod that its flavors lack, so a profile's hint also has
# an affinity on model, partitioning and oversubscribed: keep those three keys in every flavor.
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: h100
spec:
  nodeLabels:
    gpuinventory.io/model: h100
    gpuinventory.io/partitioning: none
    gpuinventory.io/oversubscribed: "false"
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: h100-mig
spec:
  nodeLabels:
    gpuinventory.io/model: h100
    gpuinventory.io/partitioning: mig
    gpuinventory.io/oversubscribed: "false"
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: mi300x
spec:
  nodeLabels:
    gpuinventory.io/model: mi300x
    gpuinventory.io/partitioning: none
    gpuinventory.io/oversubscribed: "false"
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: l4
spec:
  nodeLabels:
    gpuinventory.io/model: l4
    gpuinventory.io/partitioning: none
    gpuinventory.io/oversubscribed: "false"
    gpuinventory.io/usable: "true"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: l4-shared
spec:
  nodeLabels:
    gpuinventory.io/model: l4
    gpuinventory.io/partitioning: none
    gpuinventory.io/oversubscribed: "true"
    gpuinventory.io/usable: "true"
