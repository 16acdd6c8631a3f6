package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.explain.JudgedWorkload;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.status.NotSeen;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.ProgressBar;
import io.gpuinventory.terminal.Screen;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Say how many of a workload's GPU pods fit, and why the others are Pending or may fail.")
public final class ExplainCommand implements Callable<Integer> {
    enum ExplainFormat {
        TABLE,
        JSON
    }

    private static final Pattern REFERENCE =
            Pattern.compile("([a-z][a-z0-9.-]*)/(?:(" + NamespaceOption.NAME + ")/)?(" + NamespaceOption.NAME + ")");
    private static final String USAGE =
            "Write: explain pod NAMESPACE/NAME, with another kind such as deployment, job or pytorchjob for pod; or explain -f FILE";

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..2",
            paramLabel = "KIND NAMESPACE/NAME",
            hideParamSyntax = true,
            description =
                    "A pod, deployment, statefulset, daemonset, job, cronjob, pytorchjob, mpijob, jobset, leaderworkerset, raycluster, rayjob or inferenceservice. As for kubectl, KIND/NAME will do too.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Manifests that are not applied yet; - is the standard input. May be repeated.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--all", description = "Show every group of nodes, and every node of it.")
    private boolean all;

    @Option(
            names = "--inspect",
            description = "Also read the pods' images, and check that each node can run their GPU code.")
    private boolean inspect;

    @Option(
            names = "--check",
            description = "Exit 1 unless every pod fits, and no object that asks for GPUs is skipped.")
    private boolean check;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (default) or json.")
    private ExplainFormat format = ExplainFormat.TABLE;

    @Mixin
    private ImageOptions images;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() {
        Matcher reference = REFERENCE.matcher(
                String.join("/", words.stream().map(String::strip).toList()).toLowerCase(Locale.ROOT));
        Optional<Workloads> kind = reference.matches() ? Workloads.named(reference.group(1)) : Optional.empty();
        if (files.isEmpty() ? kind.isEmpty() : !words.isEmpty()) {
            throw CommandFailure.usage(USAGE);
        }
        var unused = namespace.given();
        List<Manifest> manifests = files.stream()
                .flatMap(file -> ManifestFile.read(file, System.in).stream())
                .toList();
        try (KubernetesClient client = cluster.connect("gpu-inventory-explain")) {
            boolean allFit = kind.isPresent()
                    ? explainLive(
                            client,
                            kind.get(),
                            requireNonNullElse(reference.group(2), namespace.in(client)),
                            reference.group(3))
                    : explainFiles(client, manifests);
            return check && !allFit ? 1 : 0;
        }
    }

    private boolean explainLive(KubernetesClient client, Workloads kind, String where, String name) {
        GenericKubernetesResource found = kind.versions().stream()
                .map(version -> new ResourceDefinitionContext.Builder()
                        .withGroup(kind.group())
                        .withVersion(version)
                        .withKind(kind.kind)
                        .withPlural(kind.plural())
                        .withNamespaced(true)
                        .build())
                .flatMap(type -> Stream.ofNullable(client.genericKubernetesResources(type)
                        .inNamespace(where)
                        .withName(name)
                        .get()))
                .findFirst()
                .orElseThrow(() ->
                        new CommandFailure("there is no " + kind.id() + " " + name + " in the namespace " + where));
        Optional<Pod> pod = Optional.of(found)
                .filter(any -> kind == Workloads.POD)
                .map(any -> client.getKubernetesSerialization().convertValue(any, Pod.class));
        var made = new HashMap<String, String>();
        pod.ifPresent(live -> live.getStatus()
                .getResourceClaimStatuses()
                .forEach(claim -> made.put(claim.getName(), claim.getResourceClaimName())));
        var input = new ExplainInput();
        input.addWorkload(
                kind,
                Manifest.of(kind.id() + " " + name, found),
                where,
                role -> new ClaimLookup(client, List.of(), where).resolve(role, made));
        ClusterSnapshot snapshot = read(client, input);
        return report(input, snapshot, report -> {
            input.workloads().stream()
                    .limit(1)
                    .forEach(workload -> report.printFailed(snapshot.failedHolds(workload.own())));
            pod.ifPresent(report::printScheduler);
        });
    }

    private boolean explainFiles(KubernetesClient client, List<Manifest> manifests) {
        ExplainInput input = ExplainInput.ofFiles(manifests, new ClaimLookup(client, manifests, namespace.in(client)));
        if (input.objects.isEmpty() && input.skipped.stream().noneMatch(ExplainResult.SkippedObject::asksForGpus)) {
            throw new CommandFailure("there is no pod, workload or GpuProfile to explain in " + String.join(", ", files)
                    + (input.skipped.isEmpty() ? "" : ", only " + ExplanationReport.kindsOf(input.skipped)));
        }
        return report(input, read(client, input), report -> {});
    }

    private ClusterSnapshot read(KubernetesClient client, ExplainInput input) {
        List<Workload> workloads = input.workloads();
        Set<String> namespaces = workloads.stream()
                .map(Workload::namespace)
                .filter(name -> !name.isEmpty())
                .collect(toSet());
        var reader = new ClusterReader(client);
        ClusterSnapshot snapshot = reader.everything(namespaces);
        reader.steering(
                namespaces,
                workloads.stream()
                        .flatMap(workload -> workload.gpuImages().stream())
                        .collect(toSet()));
        input.addTo(snapshot);
        readImages(snapshot, workloads);
        return snapshot;
    }

    /**
     * Returns whether everything fits.
     *
     * @param more prints what only a live object has
     */
    private boolean report(ExplainInput input, ClusterSnapshot snapshot, Consumer<ExplanationReport> more) {
        List<JudgedWorkload> judged = input.objects.stream()
                .flatMap(roles -> JudgedWorkload.together(roles, snapshot).stream())
                .toList();
        boolean allFit = judged.stream().allMatch(JudgedWorkload::fits)
                && input.skipped.stream().noneMatch(ExplainResult.SkippedObject::asksForGpus);
        List<String> notSeen = ReadScope.describe(unseen(snapshot, input.workloads()));
        if (format == ExplainFormat.JSON) {
            command.commandLine()
                    .getOut()
                    .print(Documents.json(new ExplainResult(
                            allFit,
                            judged.stream()
                                    .map(each ->
                                            ExplainResult.WorkloadResult.of(each, blind(snapshot, each.workload())))
                                    .toList(),
                            input.skipped,
                            notSeen)));
            command.commandLine().getOut().flush();
            return allFit;
        }
        Screen screen = Screen.of(command);
        var report = new ExplanationReport(screen, all);
        for (int index = 0; index < judged.size(); index++) {
            if (index > 0) {
                screen.line();
            }
            Workload workload = judged.get(index).workload();
            report.print(workload, judged.get(index).explanation(), blind(snapshot, workload));
        }
        more.accept(report);
        report.printSkipped(input.skipped);
        NotSeen.print(screen, notSeen);
        return allFit;
    }

    private void readImages(ClusterSnapshot snapshot, List<Workload> workloads) {
        if (inspect) {
            try (var bar = ProgressBar.of(command)) {
                new ImageReader(images.inspector(bar), snapshot).read(workloads);
            }
        }
    }

    private static boolean blind(ClusterSnapshot snapshot, Workload workload) {
        return !unseen(snapshot, List.of(workload)).isEmpty();
    }

    /** DRA's objects are of no concern to pods without claims. */
    private static Set<ReadScope> unseen(ClusterSnapshot snapshot, List<Workload> workloads) {
        boolean claims =
                workloads.stream().anyMatch(workload -> !workload.claims().isEmpty());
        return snapshot.unseen.stream()
                .filter(scope -> claims
                        || !Set.of(ReadScope.DEVICES, ReadScope.CLAIMS, ReadScope.RULES)
                                .contains(scope))
                .collect(toCollection(TreeSet::new));
    }
}
