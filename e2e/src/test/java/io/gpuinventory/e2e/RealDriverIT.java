package io.gpuinventory.e2e;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.capture.Capture;
import io.gpuinventory.host.DriverReplies;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The binding against NVIDIA's own libraries, from Debian's non-free section. They are 100 MB, so only with -Dpackages. */
@EnabledIfSystemProperty(named = "packages", matches = ".*")
class RealDriverIT {
    /** Calls that came after these drivers. The probe does without each. */
    private static final Set<String> NEWEST =
            Set.of("nvmlDeviceGetRepairStatus", "nvmlDeviceGetUnrepairableMemoryFlag_v1");

    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource({
        "libnvidia-ml1,libcuda1,",
        "libnvidia-tesla-470-ml1,libnvidia-tesla-470-cuda1,nvmlDeviceGetSramEccErrorStatus nvmlDeviceGetGpuFabricInfo"
    })
    void eachFunctionOrItsFallbackIsThereForAnOrdinaryUser(String nvml, String cuda, String lacking)
            throws IOException {
        Needs.orSkip(System.getProperty("user.name").equals("root"), "root, to become nobody");
        var host = new DiskHost(root.resolve("host"));
        var sketch = new Sketch().nvidiaDriver("1.0", 0);
        sketch.pciDevice("0000:01:00.0", 0x10de, "20b0", "nvidia");
        host.with(sketch);
        unpack(host, nvml, cuda);
        Shell.run("cp", "-rL", Product.HOME, root.resolve("product")).succeeded();
        Shell.run("chmod", "-R", "a+rX", root).succeeded();

        ProcessBuilder capture =
                Product.commandAt(root.resolve("product"), "capture", "--host-root", host.root(), "--kernel-log=none");
        capture.command(Shell.words("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", capture.command()));
        JsonNode replies = new ObjectMapper()
                .readTree(Shell.run(capture.directory(root.toFile()), "").succeeded())
                .get("nvidiaReplies");
        assertThat(Stream.of("dlopen/nvml", "dlopen/cuda", "nvmlInit", "cuInit")
                        .map(call -> replies.get(call).get("code").asInt()))
                .containsExactly(0, 0, 9, 100);

        Set<String> exported = Set.copyOf(
                Shell.run("sh", "-c", "nm -D --defined-only \"$0\"/usr/lib64/lib*.so.1 | awk '{print $3}'", host.root())
                        .succeeded()
                        .lines()
                        .toList());
        assertThat(callsThatFindNoSymbol(exported))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(NEWEST.stream(), PlainText.entries(requireNonNullElse(lacking, "")).stream())
                                .toList());
    }

    /**
     * With no device the real libraries stop at their start. So the binding runs to its end against the stand-in, linked to export only the names that they do.
     */
    private Set<String> callsThatFindNoSymbol(Set<String> exported) throws IOException {
        Path names = Files.writeString(
                root.resolve("exports"),
                exported.stream()
                        .filter(name -> name.matches("(nvml|cu)\\w+"))
                        .sorted()
                        .collect(joining("; ", "{ global: ", "; local: *; };")));
        var host = new DiskHost(root.resolve("stand-in"));
        new StandInDriver(host, "/usr/lib64", "-Wl,--version-script=" + names)
                .h200(1)
                .h200(2)
                .set("migMode.1", 1)
                .set("mig.1.0", "NVIDIA H200 MIG 1g.18gb");
        Map<String, DriverReplies.Reply> calls =
                Capture.take(host.machine(), null, Map.of()).nvidiaReplies();
        assertThat(calls).containsKeys("nvmlDeviceGetAttributes/1/0", "cuDeviceTotalMem/0");
        Set<String> answered = calls.keySet().stream()
                .filter(call -> calls.get(call).code() != 13)
                .map(RealDriverIT::function)
                .collect(toSet());
        return calls.keySet().stream()
                .map(RealDriverIT::function)
                .filter(name -> !answered.contains(name) && !exported.contains(name))
                .collect(toSet());
    }

    /** Some versions of one function are logged apart. */
    private static String function(String call) {
        return call.replaceFirst("(V|V_v3|_v2)?(/.*)?$", "");
    }

    /** With an apt configuration of its own, since non-free is not among most machines' sources. */
    private void unpack(DiskHost host, String... packages) {
        Shell.run("sh", "-ec", """
        mkdir -p "$0/lists/partial" "$0/none" "$1/usr/lib64" && cd "$0"
        cat /etc/apt/sources.list.d/*.sources | sed 's/^Components:.*/Components: non-free/' >non-free.sources
        apt="apt-get -q -o Dir::Etc::SourceList=$0/non-free.sources -o Dir::Etc::SourceParts=$0/none -o Dir::State::Lists=$0/lists -o Dir::Cache=$0"
        $apt update && $apt download $2
        for package in ./*.deb; do dpkg -x "$package" files; done
        for name in libnvidia-ml.so libcuda.so; do cp "$(find files -type f -name "$name.*")" "$1/usr/lib64/$name.1"; done
        """, root.resolve("apt"), host.root(), String.join(" ", packages))
                .succeeded();
    }
}
