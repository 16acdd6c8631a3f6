# Either one replaces "gpu-inventory" in the names of objects. The labels that select our pods stay.
nameOverride: ""
fullnameOverride: ""
# Default: the release's namespace.
namespaceOverride: ""
# For every object and pod.
commonLabels: {}

global:
  # Replaces the registry in image.repository.
  imageRegistry: ""

image:
  # No image is published: build one, and push it or load it into your nodes.
  repository: gpu-inventory
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets with which the nodes pull this image.
  pullSecrets: []

crds:
  # They upgrade with the chart, and stay when it is uninstalled.
  install: true

labeller:
  # KFD and NVML ask the device cgroup, which lets only a privileged pod through. Without privilege the labeller
  # reports "unknown" and what the PCI bus shows.
  privileged: true
  # The folder of the node that is taken for the host's root.
  hostRoot: /
  # Lets a driver that is mounted later appear. Use None where the node's root is not a shared mount.
  mountPropagation: HostToContainer
  # These nine are the labeller's flags of the same names.
  nvidiaDriverRoot: ""
  workloadUser: ""
  requireHostRocm: false
  allowArch: []
  probeInterval: 60s
  probeTimeout: 60s
  kernelLog: /dev/kmsg
  kubeletDir: /var/lib/kubelet
  # For --xid, such as {"109": fault} or [109=fault].
  xids: null
  # nvidia, amd or both: also write the labels of that vendor's labeller.
  compat: []
  # For compat with nvidia, the device plugin's MIG strategy: none, single or mixed.
  migStrategy: none
  # Node Feature Discovery's features.d on the node. When set, labels go there and the labeller patches no Node.
  nfdFeaturesDir: ""
  # More variables, such as ROCM_PATH or CUDA_HOME.
  env: []
  resources:
    # See docs/performance.md. The limit leaves room for the child and a real driver.
    requests: {cpu: 15m, memory: 96Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  tolerations:
    - operator: Exists
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  podSecurityContext: {}
  # Merged into the container's securityContext. Set a key to null to remove it.
  securityContext: {}
  serviceAccount:
    create: true
    # Default: gpu-inventory-labeller.
    name: ""
    annotations: {}
  extraArgs: []
  # Default: a tenth of the nodes at a time.
  updateStrategy: {}

operator:
  # More than one turns on leader election.
  replicas: 1
  # These five are the operator's flags of the same names.
  taintUnusable: false
  taintDegraded: false
  taintDevices: false
  startupTaint: ""
  nodesPerSecond: 200
  env: []
  resources:
    # Enough for 5,000 nodes.
    requests: {cpu: 10m, memory: 208Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}
  podSecurityContext: {}
  # Merged into the container's securityContext. Set a key to null to remove it.
  securityContext:
    runAsUser: 65532
    runAsGroup: 65532
  serviceAccount:
    create: true
    # Default: gpu-inventory-operator.
    name: ""
    annotations: {}
  extraArgs: []
  # Default: the old pod stops before the new one starts.
  updateStrategy: {}
  # Default: replicas prefer different nodes.
  topologySpreadConstraints: []
  podDisruptionBudget:
    enabled: false

images:
  # The registries whose images may be read, each as a host; http:// before one without TLS.
  registries: []
  # Reads the image of every GPU pod. In namespaces labelled gpuinventory.io/steer-by-image=true, pods are steered by it.
  discover: false
  # How long such a pod may wait for its image to be read. It is then released unsteered.
  holdFor: 10m
  # Secrets of the type kubernetes.io/dockerconfigjson in our namespace. Anyone who may write a profile can have an
  # image read with them. With discover, so can anyone who may create a GPU pod.
  pullSecrets: []
  # Which image of an index is read. Default: linux/amd64.
  platform: ""
  scansAtOnce: 2
  # More variables for a scan Job, such as HTTPS_PROXY and NO_PROXY. Take one with a password from a Secret.
  env: []
  # Your own certificate authorities, in PEM: --set-file images.caBundle=ca.pem
  caBundle: ""
  # Token services and blob stores that the rules would refuse, as for inspect's --trust-host.
  trustHosts: []
  # A PersistentVolumeClaim in our namespace, in which scan Jobs keep what they found in each layer.
  cacheClaim: ""
  # For a scan Job's pod, which goes where the operator may.
  resources:
    requests: {cpu: 250m, memory: 160Mi}
    limits: {memory: 768Mi}

repair:
  # off, dry-run or on. Only on lets the operator cordon nodes and evict pods: see docs/repair.md.
  mode: "off"
  # How many nodes may be draining, rebooting or being checked.
  atOnce: 1
  # How many nodes may be kept cordoned: a number, or a share of the GPU nodes, rounded up.
  maxOut: 10%
  # Only nodes with all these labels are repaired. Default: all nodes.
  nodeSelector: {}
  # How long a drain waits for GPU pods that end by themselves, such as a Job's.
  finishWithin: 1h
  # How long a node must stay free of faults before it takes pods again.
  settle: 5m
  # none leaves the reboot to a tool that reads GpuRebootRequired. kured sets its sentinel, and systemd reboots.
  reboot: none
  # One more Node condition to set while a reboot or a new card is required, as TYPE=STATUS.
  condition: ""
  # Your own test of a repaired node, as a pod template with a spec. Its first container gets the node's GPUs.
  check:
    nvidia: {}
    amd: {}

networkPolicy:
  # Lets in only health checks and scrapes, and lets out only the API server's ports and DNS.
  enabled: false
  apiServerPorts: [443, 6443]
  # Who may scrape, as NetworkPolicy peers. Default: anyone.
  metricsFrom: []

admission:
  # enforce, warn or disabled. warn changes no pod. The labeller's token is confined in every mode.
  mode: warn
  # For enforce and images.discover: auto, off, or the API version of MutatingAdmissionPolicy, which helm template cannot find by itself.
  steering: auto
  # amd, nvidia or both.
  vendors: [amd]
  # Your own labels that put a node into a GPU pool, each as key or key=value. Admission denies adding one to an unusable node.
  poolLabels: []

monitoring:
  # These two need the Prometheus Operator's CRDs.
  podMonitor: false
  alerts: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # Labels for all three, by which your Prometheus selects them.
  labels: {}
  interval: 60s
  # Where your people can read the troubleshooting page. Alerts link to it.
  docsUrl: docs/troubleshooting.md
