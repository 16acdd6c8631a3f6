# Lets Kueue keep a job's pods within one NVLink domain. Name the flavor in the ClusterQueue behind the queue "training".
# Kueue leaves out a node that lacks a level's label, so this is only for machines whose NVLink spans nodes.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Topology
metadata:
  name: nvlink
spec:
  levels:
    - nodeLabel: gpuinventory.io/nvlink.domain
    - nodeLabel: kubernetes.io/hostname
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: nvlink-domains
spec:
  topologyName: nvlink
  nodeLabels:
    gpuinventory.io/interconnect: nvlink
