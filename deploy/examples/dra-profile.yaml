# Under DRA, a profile's DeviceClass picks a GPU that the image can run on, also on a node that has others.
apiVersion: gpuinventory.io/v1alpha1
kind: GpuProfile
metadata:
  name: my-model
spec:
  builtFor: [sm_120, gfx1100]
  cudaVersion: "12.8"
  minMemory: 16G
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: my-model
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: my-model.profile.gpuinventory.io
            count: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: my-model
spec:
  nodeSelector:
    gpuinventory.io/usable: "true"
  resourceClaims:
    - {name: gpu, resourceClaimTemplateName: my-model}
  containers:
    - name: main
      image: my-model:latest
      resources:
        claims: [{name: gpu}]
