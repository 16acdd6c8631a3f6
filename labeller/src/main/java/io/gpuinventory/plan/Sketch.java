package io.gpuinventory.plan;

import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.host.FileTable;
import io.gpuinventory.host.Machine;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A machine that does not exist: the files and driver replies that it would have, for the real probes to read. */
public final class Sketch {
    private final FileTable files = FileTable.empty();
    private final Map<String, DriverReplies.Reply> replies = new TreeMap<>();
    private final AmdSketch amd = new AmdSketch(this);
    private final NvidiaSketch nvidia = new NvidiaSketch(this);
    private int gpus;

    /** Whole GPUs, with a working driver. They take buses 01, 02 and so on, in the order in which they are added. */
    public Sketch add(GpuModel model, int count) {
        return add(model, count, null);
    }

    public Sketch add(GpuModel model, int count, @Nullable Partition partition) {
        for (int i = 0; i < count; i++) {
            var address = new PciAddress(0, ++gpus, 0, 0);
            String folder = pciDevice(
                    address.toString(),
                    model.vendor().pciId(),
                    model.deviceId(),
                    model.vendor().module());
            model.arch()
                    .<Runnable>match(
                            sm -> () -> nvidia.add(model, sm, address, partition, count > 1),
                            gfx -> () -> amd.add(model, gfx, address, folder, partition))
                    .run();
        }
        return this;
    }

    /** Returns the device's folder. */
    public String pciDevice(String address, int vendorId, String deviceId, @Nullable String driver) {
        String folder = "/sys/bus/pci/devices/" + address;
        file(folder + "/vendor", "0x" + Integer.toHexString(vendorId) + "\n");
        file(folder + "/device", "0x" + deviceId + "\n");
        file(folder + "/class", "0x030000\n");
        file(folder + "/uevent", driver == null ? "" : "DRIVER=" + driver + "\n");
        return folder;
    }

    public Sketch nvidiaDriver(String version, int cudaLevel) {
        file(
                "/proc/driver/nvidia/version",
                "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  " + version + "  Release Build\n");
        return reply("nvmlSystemGetDriverVersion", 0, version).reply("nvmlSystemGetCudaDriverVersion", 0, cudaLevel);
    }

    public Sketch rocm(String version) {
        return file("/opt/rocm/lib/libhsa-runtime64.so.1", "").file("/opt/rocm/.info/version", version + "\n");
    }

    /** Closes AMD's devices to all but this group, as Debian and Ubuntu do. */
    public Sketch renderGroup(long gid) {
        List.copyOf(files.infos().keySet()).stream()
                .filter(path -> path.equals("/dev/kfd") || path.startsWith("/dev/dri/"))
                .forEach(path -> device(path, gid, 0660));
        return this;
    }

    public Sketch file(String path, String text) {
        files.texts().put(path, text);
        return entry(new FileInfo(path, false, 0, 0, 0644, 0));
    }

    public Sketch device(String path, long gid, int mode) {
        return entry(new FileInfo(path, false, 0, gid, mode, 0));
    }

    public Sketch reply(String call, int code, Object value) {
        replies.put(call, new DriverReplies.Reply(code, value.toString()));
        return this;
    }

    /** Takes away a file, or a folder with all in it. */
    public Sketch without(String path) {
        Stream.of(files.texts(), files.folders(), files.infos())
                .forEach(table -> table.keySet().removeIf(key -> key.equals(path) || key.startsWith(path + "/")));
        int slash = path.lastIndexOf('/');
        files.folders().getOrDefault(path.substring(0, slash), new TreeSet<>()).remove(path.substring(slash + 1));
        return this;
    }

    /** Takes away the replies whose keys match, as if those calls had never been made. */
    public Sketch withoutReplies(String pattern) {
        replies.keySet().removeIf(call -> call.matches(pattern));
        return this;
    }

    public FileTable files() {
        return files;
    }

    public Machine machine() {
        return new Machine(() -> files, Map.of(), request -> new DriverReplies(new TreeMap<>(replies), null));
    }

    private Sketch entry(FileInfo info) {
        files.infos().put(info.realPath(), info);
        String parent = info.realPath().substring(0, info.realPath().lastIndexOf('/'));
        if (parent.isEmpty()) {
            return this;
        }
        files.folders().computeIfAbsent(parent, absent -> new TreeSet<>()).add(info.name());
        return files.infos().containsKey(parent) ? this : entry(new FileInfo(parent, true, 0, 0, 0755, 0));
    }
}
