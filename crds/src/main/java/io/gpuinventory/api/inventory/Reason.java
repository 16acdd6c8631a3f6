package io.gpuinventory.api.inventory;

import static io.gpuinventory.api.inventory.Verdict.FALSE;
import static io.gpuinventory.api.inventory.Verdict.TRUE;
import static io.gpuinventory.api.inventory.Verdict.UNKNOWN;
import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * The findings, biggest prerequisite first, each with the worst that it can make of a GPU and its remedy. The labeller
 * fills in a remedy's {@code <placeholders>}.
 */
public enum Reason {
    PASSTHROUGH_BOUND(
            "PassthroughBound",
            FALSE,
            "No action is needed if the GPU is meant for a virtual machine. To give it back to the host: sudo driverctl unset-override <address>"),
    IGNORED(
            "Ignored",
            FALSE,
            "To use the GPU again, take it out of the annotation, or remove the whole annotation: kubectl annotate node <node> gpuinventory.io/ignore-gpus-"),
    DRIVER_NOT_LOADED(
            "DriverNotLoaded",
            FALSE,
            "Install the <module> driver, blacklist any other that claims the GPU, and load it: sudo modprobe <module>"),
    PROBE_DENIED(
            "ProbeDenied",
            UNKNOWN,
            "Probe as root, or from a privileged pod: helm upgrade gpu-inventory deploy/helm/gpu-inventory -n gpu-inventory --reuse-values --set labeller.privileged=true"),
    PROBE_FAILED(
            "ProbeFailed",
            UNKNOWN,
            "If the driver is healthy, attach the output of gpu-inventory capture to a bug report. To see its errors: sudo dmesg | grep -iE 'nvrm|amdgpu|kfd'"),
    PROBE_PAUSED(
            "ProbePaused",
            UNKNOWN,
            "Wait until NVIDIA's GPU Operator has finished with this node. If it has, end the pause: kubectl label --overwrite node <node> nvidia.com/gpu.deploy.device-plugin=true"),
    KFD_UNAVAILABLE(
            "KfdUnavailable",
            FALSE,
            "Boot a kernel with CONFIG_HSA_AMD=y or install amdgpu-dkms; some cards also need a slot with PCIe atomics. The kernel log says which of these it is: sudo dmesg | grep -i kfd"),
    KFD_DEVICE_MISSING(
            "KfdDeviceMissing",
            FALSE,
            "If the node is itself a container, pass /dev/kfd into it. Otherwise have udev create the device: sudo udevadm trigger --action=add --subsystem-match=kfd"),
    RENDER_NODE_MISSING(
            "RenderNodeMissing",
            FALSE,
            "If the node is itself a container, pass /dev/dri into it. Otherwise have udev create the device: sudo udevadm trigger --action=add --subsystem-match=drm"),
    ARCH_UNKNOWN(
            "ArchUnknown",
            UNKNOWN,
            "Upgrade to Linux 5.15 or later, or install amdgpu-dkms. To check: grep -r gfx_target_version /sys/class/kfd/kfd/topology/nodes/*/properties"),
    ROCM_RUNTIME_MISSING(
            "RocmRuntimeMissing",
            FALSE,
            "Install ROCm on the host or, if your images bring a ROCm that runs on it, allow the GPU: kubectl annotate --overwrite node <node> gpuinventory.io/allow-arch=<arch>"),
    ARCH_UNSUPPORTED(
            "ArchUnsupported",
            FALSE,
            "If your images are built for <arch>, allow it: kubectl annotate --overwrite node <node> gpuinventory.io/allow-arch=<arch>"),
    RENDER_ACCESS_DENIED(
            "RenderAccessDenied",
            FALSE,
            "Add the workload's user to the group that owns the devices: supplementalGroups: [<gid>] in a pod, --workload-user for the labeller, or on the host: sudo usermod -aG <gid> $USER"),
    RENDER_GROUP_REQUIRED(
            "RenderGroupRequired",
            TRUE,
            "Add this to the spec of non-root pods: securityContext: {supplementalGroups: [<gid>]}"),
    INTEGRATED_BESIDE_DISCRETE(
            "IntegratedBesideDiscrete",
            TRUE,
            "Turn the integrated GPU off in the firmware, or take it from the driver: sudo driverctl set-override <address> pci-stub"),
    DRIVER_LIBRARY_MISSING(
            "DriverLibraryMissing",
            UNKNOWN,
            "Install the driver's libraries, or say where they are with --nvidia-driver-root. To find them: sudo find / -name libnvidia-ml.so.1"),
    DRIVER_VERSION_MISMATCH(
            "DriverVersionMismatch",
            FALSE,
            "Reboot the node, so that the new kernel module loads. Drain it first: kubectl drain <node> --ignore-daemonsets --delete-emptydir-data"),
    GPU_LOST(
            "GpuLost",
            FALSE,
            "Drain and power-cycle the node. If the fault returns, check the card's power and seating. To see the kernel log: sudo dmesg | grep -iE 'xid|<address>'"),
    GPU_NOT_STARTED(
            "GpuNotStarted",
            FALSE,
            "Drain and power-cycle the node. If the fault returns, check the card's power, seating and firmware. To see the driver's errors: sudo dmesg | grep -iE 'RmInitAdapter|<address>'"),
    MEMORY_FAULT(
            "MemoryFault",
            FALSE,
            "Have the card replaced. To see the details: nvidia-smi -i <address> -q -d ROW_REMAPPER,ECC"),
    RESET_REQUIRED(
            "ResetRequired",
            FALSE,
            "Drain the node, then reboot it or reset the GPU: sudo nvidia-smi -i <address> --gpu-reset"),
    COMPUTE_PROHIBITED(
            "ComputeProhibited",
            FALSE,
            "If the GPU is meant for pods, set its compute mode to the default: sudo nvidia-smi -i <address> -c DEFAULT"),
    MIG_UNCONFIGURED(
            "MigUnconfigured",
            FALSE,
            "Create instances (nvidia-smi mig -lgip lists the profiles for nvidia-smi mig -C -cgi), or turn MIG off: sudo nvidia-smi -i <address> -mig 0"),
    FABRIC_NOT_READY(
            "FabricNotReady",
            FALSE,
            "In confidential-computing mode, set the GPU ready with nvidia-smi conf-compute -srs 1. With NVSwitch, install the Fabric Manager of the driver's version, and start it: sudo systemctl enable --now nvidia-fabricmanager"),
    CUDA_INIT_FAILED(
            "CudaInitFailed",
            FALSE,
            "Load the UVM module and look for driver errors: sudo modprobe nvidia-uvm; sudo dmesg | grep -i nvrm"),
    REPEATED_FAULT(
            "RepeatedFault",
            TRUE,
            "Have the card tested, or replaced. To list its faults: gpu-inventory status <node>"),
    MEMORY_REPAIR_PENDING(
            "MemoryRepairPending",
            TRUE,
            "Pods can keep running. When the GPU is next idle, reset it: sudo nvidia-smi -i <address> --gpu-reset"),
    THROTTLED(
            "Throttled",
            TRUE,
            "Check the node's cooling and power supply. To see the details: nvidia-smi -i <address> -q -d PERFORMANCE,TEMPERATURE"),
    LINK_DEGRADED(
            "LinkDegraded",
            TRUE,
            "Drain and power-cycle the node. If the warning stays, reseat the card and its bridge or riser. To see the links: nvidia-smi nvlink -s -i <address>"),
    HARDWARE_ERRORS(
            "HardwareErrors",
            TRUE,
            "If the errors return, drain the node and have the card tested. To see the kernel log: sudo dmesg | grep -iE 'xid|amdgpu|aer'"),
    RDMA_PORT_DEGRADED(
            "RdmaPortDegraded",
            TRUE,
            "Check the port's cable and its switch port: rdma link show. If it was unplugged on purpose: kubectl annotate --overwrite node <node> gpuinventory.io/ignore-rdma-ports=<ports>"),
    TOOLKIT_NEWER_THAN_DRIVER(
            "ToolkitNewerThanDriver",
            TRUE,
            "No action is needed if only containers use the GPU. For programs on the host, upgrade the driver or install an older toolkit: sudo apt-get install cuda-toolkit-<cuda>"),
    NOT_ADVERTISED(
            "NotAdvertised",
            TRUE,
            "Restart the device plugin's pod on this node. To find it: kubectl get pods -A --field-selector spec.nodeName=<node> | grep device-plugin"),
    CAPACITY_MISMATCH(
            "CapacityMismatch",
            TRUE,
            "Fix any GPU that has a finding. Then read the device plugin's log, and restart its pod. To find that pod: kubectl get pods -A --field-selector spec.nodeName=<node> | grep device-plugin"),
    ANNOTATION_INVALID(
            "AnnotationInvalid",
            TRUE,
            "Correct the annotation with kubectl edit node <node>. To list the GPUs' ids: kubectl get gpuinventory <node> -o jsonpath='{.status.gpus[*].id}'");

    private static final Map<String, Reason> BY_ID =
            Arrays.stream(values()).collect(toMap(Reason::id, reason -> reason));

    private final String id;
    private final Verdict verdict;
    private final String remedy;

    Reason(String id, Verdict verdict, String remedy) {
        this.id = id;
        this.verdict = verdict;
        this.remedy = remedy;
    }

    public static Optional<Reason> of(String id) {
        return Optional.ofNullable(BY_ID.get(id));
    }

    public String id() {
        return id;
    }

    public Verdict verdict() {
        return verdict;
    }

    public String remedy() {
        return remedy;
    }

    /** Whether it takes a GPU out of the running on purpose. */
    public boolean reserves() {
        return this == PASSTHROUGH_BOUND || this == IGNORED;
    }

    /** Whether it says that a GPU which still works, or its network, is unwell. */
    public boolean healthWarning() {
        return this == REPEATED_FAULT
                || this == MEMORY_REPAIR_PENDING
                || this == THROTTLED
                || this == LINK_DEGRADED
                || this == HARDWARE_ERRORS
                || this == RDMA_PORT_DEGRADED;
    }

    /** What mends the fault, for the reasons where a tool may act on our word. */
    public Optional<String> action() {
        return switch (this) {
            case GPU_LOST, GPU_NOT_STARTED, RESET_REQUIRED -> Optional.of(Finding.REBOOT);
            case MEMORY_FAULT -> Optional.of(Finding.REPLACE);
            default -> Optional.empty();
        };
    }
}
