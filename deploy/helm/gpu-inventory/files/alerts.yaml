# A Prometheus rule file. The chart puts monitoring.docsUrl in the place of the page's name.
groups:
  - name: gpu-inventory
    rules:
      # Longer than a driver takes to install on a new node.
      - alert: GpuUnusable
        expr: max by (node, reason) (gpu_inventory_findings{severity="Error"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A GPU of {{ $labels.node }} cannot be used: {{ $labels.reason }}."
          description: "The remedy for this node: kubectl get gpuinventory {{ $labels.node }} -o jsonpath='{.status.findings}'"
          runbook_url: "docs/troubleshooting.md#{{ $labels.reason | toLower }}"
      # These do not pass during a boot, so there is no need to wait as long.
      - alert: GpuFailed
        expr: max by (node, reason) (gpu_inventory_findings{severity="Error", reason=~"GpuLost|GpuNotStarted|ResetRequired|MemoryFault"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A GPU of {{ $labels.node }} has failed: {{ $labels.reason }}."
          description: "Which card, and since when: kubectl describe gpuinventory {{ $labels.node }}"
          runbook_url: "docs/troubleshooting.md#{{ $labels.reason | toLower }}"
      - alert: GpuUnhealthy
        expr: >-
          max by (node, reason) (gpu_inventory_findings{severity="Warning",
            reason=~"RepeatedFault|MemoryRepairPending|Throttled|LinkDegraded|HardwareErrors"}) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "A GPU of {{ $labels.node }} works, but is unwell: {{ $labels.reason }}."
          runbook_url: "docs/troubleshooting.md#{{ $labels.reason | toLower }}"
      # Longer than the ports take to come up after a boot.
      - alert: GpuRdmaPortDegraded
        expr: max by (node) (gpu_inventory_findings{severity="Warning", reason="RdmaPortDegraded"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "An RDMA port of {{ $labels.node }} is down or slow, so jobs across nodes will be too."
          description: "Which port: gpu-inventory status {{ $labels.node }}"
          runbook_url: "docs/troubleshooting.md#rdmaportdegraded"
      - alert: GpuNotSeenOrNotOffered
        expr: >-
          max by (node, reason) (gpu_inventory_findings{severity="Warning",
            reason=~"ProbeDenied|ProbeFailed|ProbePaused|ArchUnknown|DriverLibraryMissing|NotAdvertised|CapacityMismatch"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A GPU of {{ $labels.node }} cannot be judged, or is not offered to pods: {{ $labels.reason }}."
          runbook_url: "docs/troubleshooting.md#{{ $labels.reason | toLower }}"
      - alert: GpuRepairHeld
        expr: max by (node, cards) (gpu_inventory_repair_open{phase="Held", dry_run="false"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} stays in service with a failed GPU ({{ $labels.cards }}), since its repair is held."
          description: "What it waits for: gpu-inventory status {{ $labels.node }}"
          runbook_url: "docs/troubleshooting.md#a-repair-needs-you"
      - alert: GpuRepairStuck
        expr: max by (node, cards) (gpu_inventory_repair_open{phase="Stuck", dry_run="false"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The repair of {{ $labels.node }} ({{ $labels.cards }}) is stuck, and the node stays cordoned."
          description: "What it waits for: gpu-inventory status {{ $labels.node }}"
          runbook_url: "docs/troubleshooting.md#a-repair-needs-you"
      - alert: GpuNeedsReplacement
        expr: max by (node, cards) (gpu_inventory_repair_open{phase="NeedsReplacement", dry_run="false"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is drained, and needs a new card in the place of {{ $labels.cards }}."
          description: "What it waits for: gpu-inventory status {{ $labels.node }}"
          runbook_url: "docs/troubleshooting.md#a-repair-needs-you"
      - alert: GpuProfileMatchesNoNode
        expr: max by (profile) (gpu_inventory_profile_matching_nodes) == 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "No node can run the profile {{ $labels.profile }}."
          runbook_url: "docs/troubleshooting.md#no-node-matches-a-profile"
      - alert: GpuInventoryWritesFailing
        expr: sum by (instance) (increase(gpu_inventory_api_writes_total{result="error"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "gpu-inventory at {{ $labels.instance }} cannot write, so labels may be out of date."
          runbook_url: "docs/troubleshooting.md#labels-or-counts-are-out-of-date"
      # The operator sees a labeller that is not Ready or never came. One that was deleted shows only as series that are gone.
      - alert: GpuLabellerGone
        expr: >-
          max(gpu_inventory_fleet_silent_nodes) > 0
            or max(gpu_inventory_fleet_nodes) - (count(count by (node) (gpu_inventory_gpu_usable)) or vector(0)) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "No labeller reports on {{ $value }} of the GPU nodes, so their labels may be out of date."
          runbook_url: "docs/troubleshooting.md#a-node-is-not-reporting"
      - alert: GpuInventoryOperatorBehind
        expr: max(gpu_inventory_operator_behind) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The operator cannot keep up the pools, the profiles or a node's labels. gpu-inventory status says why."
          runbook_url: "docs/troubleshooting.md#labels-or-counts-are-out-of-date"
      - alert: GpuInventoryOperatorDown
        expr: absent(gpu_inventory_operator_leading == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No operator keeps the pools, the fleet and the profiles' labels."
          runbook_url: "docs/troubleshooting.md#labels-or-counts-are-out-of-date"
      # held_pods exists only with images.discover, and only while an operator leads.
      - alert: GpuPodsHeld
        expr: >-
          max(gpu_inventory_held_pods_overdue) > 0
            or (max(max_over_time(gpu_inventory_held_pods[7d])) unless max(gpu_inventory_operator_leading) == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "GPU pods in steered namespaces cannot start, because no operator is letting them go."
          description: "To let them go unsteered: gpu-inventory prune --gates-only"
          runbook_url: "docs/troubleshooting.md#pods-are-held"
