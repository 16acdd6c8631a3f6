rule_files: [../../../../deploy/helm/gpu-inventory/files/alerts.yaml]
tests:
  - name: each alert fires for its fault, and only once the fault has lasted
    interval: 1m
    input_series:
      - {series: 'gpu_inventory_findings{node="lost", reason="GpuLost", severity="Error"}', values: 1x60}
      - {series: 'gpu_inventory_findings{node="new", reason="DriverNotLoaded", severity="Error"}', values: 1x10 stale}
      - {series: 'gpu_inventory_findings{node="vm-host", reason="PassthroughBound", severity="Info"}', values: 1x60}
      - {series: 'gpu_inventory_findings{node="no-plugin", reason="NotAdvertised", severity="Warning"}', values: 1x60}
      - {series: 'gpu_inventory_findings{node="lab", reason="ArchUnsupported", severity="Warning"}', values: 1x60}
      - {series: 'gpu_inventory_findings{node="hot", reason="Throttled", severity="Warning"}', values: 1x60}
      - {series: 'gpu_inventory_profile_matching_nodes{profile="huge"}', values: 0x60}
      - {series: 'gpu_inventory_profile_matching_nodes{profile="small"}', values: 3x60}
      - {series: 'gpu_inventory_api_writes_total{instance="denied", result="error"}', values: 0+2x60}
      - {series: 'gpu_inventory_api_writes_total{instance="blip", result="error"}', values: 0 0 0 5x57}
      - {series: 'gpu_inventory_operator_leading{instance="leader"}', values: 1x20 stale}
      - {series: 'gpu_inventory_operator_leading{instance="standby"}', values: 0x60}
    alert_rule_test:
      - {eval_time: 1m, alertname: GpuFailed}
      - eval_time: 5m
        alertname: GpuFailed
        exp_alerts:
          - exp_labels: {severity: critical, node: lost, reason: GpuLost}
            exp_annotations:
              summary: "A GPU of lost has failed: GpuLost."
              description: "Which card, and since when: kubectl describe gpuinventory lost"
              runbook_url: docs/troubleshooting.md#gpulost
      - {eval_time: 10m, alertname: GpuUnhealthy}
      - eval_time: 20m
        alertname: GpuUnhealthy
        exp_alerts:
          - exp_labels: {severity: info, node: hot, reason: Throttled}
            exp_annotations:
              summary: "A GPU of hot works, but is unwell: Throttled."
              runbook_url: docs/troubleshooting.md#throttled
      - {eval_time: 10m, alertname: GpuUnusable}
      - {eval_time: 20m, alertname: GpuInventoryOperatorDown}
      - eval_time: 20m
        alertname: GpuUnusable
        exp_alerts:
          - exp_labels: {severity: warning, node: lost, reason: GpuLost}
            exp_annotations:
              summary: "A GPU of lost cannot be used: GpuLost."
              description: "The remedy for this node: kubectl get gpuinventory lost -o jsonpath='{.status.findings}'"
              runbook_url: docs/troubleshooting.md#gpulost
      - eval_time: 20m
        alertname: GpuNotSeenOrNotOffered
        exp_alerts:
          - exp_labels: {severity: warning, node: no-plugin, reason: NotAdvertised}
            exp_annotations:
              summary: "A GPU of no-plugin cannot be judged, or is not offered to pods: NotAdvertised."
              runbook_url: docs/troubleshooting.md#notadvertised
      - eval_time: 40m
        alertname: GpuProfileMatchesNoNode
        exp_alerts:
          - exp_labels: {severity: info, profile: huge}
            exp_annotations:
              summary: No node can run the profile huge.
              runbook_url: docs/troubleshooting.md#no-node-matches-a-profile
      - eval_time: 20m
        alertname: GpuInventoryWritesFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: denied}
            exp_annotations:
              summary: gpu-inventory at denied cannot write, so labels may be out of date.
              runbook_url: docs/troubleshooting.md#labels-or-counts-are-out-of-date
      - eval_time: 40m
        alertname: GpuInventoryOperatorDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No operator keeps the pools, the fleet and the profiles' labels.
              runbook_url: docs/troubleshooting.md#labels-or-counts-are-out-of-date
  - name: a labeller that is deleted, and later one that is not Ready
    interval: 1m
    input_series:
      - {series: gpu_inventory_fleet_nodes, values: 2x120}
      - {series: gpu_inventory_fleet_silent_nodes, values: 0x80 3x39}
      - {series: 'gpu_inventory_gpu_usable{node="a", gpu="0"}', values: 1x120}
      - {series: 'gpu_inventory_gpu_usable{node="b", gpu="0"}', values: 1x20 stale _x38 1x60}
    alert_rule_test:
      - {eval_time: 20m, alertname: GpuLabellerGone}
      - {eval_time: 75m, alertname: GpuLabellerGone}
      - eval_time: 40m
        alertname: GpuLabellerGone
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No labeller reports on 1 of the GPU nodes, so their labels may be out of date.
              runbook_url: docs/troubleshooting.md#a-node-is-not-reporting
      - eval_time: 100m
        alertname: GpuLabellerGone
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No labeller reports on 3 of the GPU nodes, so their labels may be out of date.
              runbook_url: docs/troubleshooting.md#a-node-is-not-reporting
  - name: an operator that is behind for a moment, and later for long
    interval: 1m
    input_series:
      - {series: gpu_inventory_operator_behind, values: 1x2 0x10 1x20}
    alert_rule_test:
      - {eval_time: 6m, alertname: GpuInventoryOperatorBehind}
      - eval_time: 25m
        alertname: GpuInventoryOperatorBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The operator cannot keep up the pools, the profiles or a node's labels. gpu-inventory status says why.
              runbook_url: docs/troubleshooting.md#labels-or-counts-are-out-of-date
  - name: a repair that needs a person names the card, unless it is a dry run
    interval: 1m
    input_series:
      - {series: 'gpu_inventory_repair_open{node="a", phase="Held", cards="1652923", dry_run="false"}', values: 1x20}
      - {series: 'gpu_inventory_repair_open{node="a", phase="Stuck", cards="1652923", dry_run="false"}', values: 1x20}
      - {series: 'gpu_inventory_repair_open{node="a", phase="NeedsReplacement", cards="1652923", dry_run="false"}', values: 1x20}
      - {series: 'gpu_inventory_repair_open{node="dry", phase="Held", cards="1652923", dry_run="true"}', values: 1x20}
      - {series: 'gpu_inventory_repair_open{node="busy", phase="Draining", cards="1652923", dry_run="false"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: GpuRepairHeld}
      - eval_time: 10m
        alertname: GpuRepairHeld
        exp_alerts:
          - exp_labels: {severity: critical, node: a, cards: "1652923"}
            exp_annotations:
              summary: "a stays in service with a failed GPU (1652923), since its repair is held."
              description: "What it waits for: gpu-inventory status a"
              runbook_url: docs/troubleshooting.md#a-repair-needs-you
      - eval_time: 10m
        alertname: GpuRepairStuck
        exp_alerts:
          - exp_labels: {severity: warning, node: a, cards: "1652923"}
            exp_annotations:
              summary: "The repair of a (1652923) is stuck, and the node stays cordoned."
              description: "What it waits for: gpu-inventory status a"
              runbook_url: docs/troubleshooting.md#a-repair-needs-you
      - eval_time: 10m
        alertname: GpuNeedsReplacement
        exp_alerts:
          - exp_labels: {severity: warning, node: a, cards: "1652923"}
            exp_annotations:
              summary: "a is drained, and needs a new card in the place of 1652923."
              description: "What it waits for: gpu-inventory status a"
              runbook_url: docs/troubleshooting.md#a-repair-needs-you
  - name: an operator that steers by image goes away
    interval: 1m
    input_series:
      - {series: gpu_inventory_held_pods, values: 0x4 stale}
      - {series: gpu_inventory_operator_leading, values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: GpuPodsHeld}
      - eval_time: 9m
        alertname: GpuPodsHeld
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "GPU pods in steered namespaces cannot start, because no operator is letting them go."
              description: "To let them go unsteered: gpu-inventory prune --gates-only"
              runbook_url: docs/troubleshooting.md#pods-are-held
  - name: an operator that never held a pod goes away
    interval: 1m
    input_series:
      - {series: gpu_inventory_operator_leading, values: 1x4 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: GpuPodsHeld}
  - name: a port stays down
    interval: 1m
    input_series:
      - {series: 'gpu_inventory_findings{node="a", reason="RdmaPortDegraded", severity="Warning"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: GpuRdmaPortDegraded}
      - eval_time: 15m
        alertname: GpuRdmaPortDegraded
        exp_alerts:
          - exp_labels: {severity: warning, node: a}
            exp_annotations:
              summary: "An RDMA port of a is down or slow, so jobs across nodes will be too."
              description: "Which port: gpu-inventory status a"
              runbook_url: docs/troubleshooting.md#rdmaportdegraded
