package io.gpuinventory.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.cluster.ClusterOptions;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.explain.Explanation;
import io.gpuinventory.explain.Workload;
import io.gpuinventory.snapshot.ClassView;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.snapshot.ReadScope;
import io.gpuinventory.status.NotSeen;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.terminal.ProgressBar;
import io.gpuinventory.terminal.Screen;
import io.gpuinventory.terminal.Screen.Tone;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "explain",
        description = "Say how many of a workload's GPU pods fit, and why the others are Pending or may fail.")
public final class ExplainCommand implements Runnable {
    private static final Pattern REFERENCE =
            Pattern.compile("([a-z.]+)/(?:(" + NamespaceOption.NAME + ")/)?(" + NamespaceOption.NAME + ")");
    private static final String USAGE =
            "Write: explain pod NAMESPACE/NAME, with deployment, statefulset, daemonset, job or cronjob for pod; or explain -f FILE";

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..2",
            paramLabel = "KIND NAMESPACE/NAME",
            hideParamSyntax = true,
            description =
                    "A pod, deployment, statefulset, daemonset, job or cronjob. As for kubectl, KIND/NAME will do too.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "Manifests that are not applied yet; - is the standard input. May be repeated.")
    private List<String> files = new ArrayList<>();

    @Option(names = "--all", description = "Show every group of nodes, and every node of it.")
    private boolean all;

    @Option(names = "--inspect", description = "Read the pods' images too, and hold their code against each node.")
    private boolean inspect;

    @Mixin
    private ImageOptions images;

    @Mixin
    private NamespaceOption namespace;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public void run() {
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
            if (kind.isPresent()) {
                explainLive(
                        client,
                        kind.get(),
                        requireNonNullElse(reference.group(2), namespace.in(client)),
                        reference.group(3));
            } else {
                explainFiles(client, manifests);
            }
        }
    }

    private void explainLive(KubernetesClient client, Workloads kind, String where, String name) {
        var type = new ResourceDefinitionContext.Builder()
                .withGroup(kind.apiVersion.replaceFirst("/?v1$", ""))
                .withVersion("v1")
                .withKind(kind.kind)
                .withPlural(kind.plural())
                .withNamespaced(true)
                .build();
        GenericKubernetesResource found = client.genericKubernetesResources(type)
                .inNamespace(where)
                .withName(name)
                .get();
        if (found == null) {
            throw new CommandFailure("there is no " + kind.id() + " " + name + " in the namespace " + where);
        }
        Manifest manifest = Manifest.of(kind.id() + " " + name, found);
        Optional<Pod> pod = Optional.of(found)
                .filter(any -> kind == Workloads.POD)
                .map(any -> client.getKubernetesSerialization().convertValue(any, Pod.class));
        var made = new HashMap<String, String>();
        pod.ifPresent(live -> live.getStatus()
                .getResourceClaimStatuses()
                .forEach(claim -> made.put(claim.getName(), claim.getResourceClaimName())));
        Workload workload = new ClaimLookup(client, List.of(), where).resolve(kind.read(manifest, where), made);
        ClusterSnapshot snapshot = new ClusterReader(client).everything(Set.of(where));
        readImages(snapshot, List.of(workload));
        var report = new ExplanationReport(Screen.of(command), all);
        report.print(workload, Explanation.of(workload, snapshot), blind(snapshot, workload));
        report.printFailed(snapshot.failedHolds(workload.own()));
        pod.ifPresent(report::printScheduler);
        NotSeen.print(Screen.of(command), ReadScope.describe(unseen(snapshot, List.of(workload))));
    }

    private void explainFiles(KubernetesClient client, List<Manifest> manifests) {
        var claims = new ClaimLookup(client, manifests, namespace.in(client));
        List<Workload> workloads = new ArrayList<>();
        List<Consumer<ClusterSnapshot>> additions = new ArrayList<>();
        Set<String> skipped = new TreeSet<>();
        for (Manifest manifest : manifests) {
            Optional<Workloads> kind = Arrays.stream(Workloads.values())
                    .filter(each -> manifest.is(each.apiVersion, each.kind))
                    .findFirst();
            if (kind.isPresent()) {
                Workload workload = kind.get().read(manifest, manifest.namespaceOr(namespace.in(client)));
                PodChecks.check(workload.pod(), manifest);
                workloads.add(claims.resolve(workload, Map.of()));
            } else if (manifest.is(HasMetadata.getApiVersion(GpuProfile.class), "GpuProfile")) {
                GpuProfile profile = profileOf(manifest);
                additions.add(snapshot -> snapshot.unapplied(profile));
                workloads.add(Workload.ofProfile(manifest.name()));
            } else if (manifest.is(HasMetadata.getApiVersion(DeviceClass.class), "DeviceClass")) {
                var given = new DeviceClass();
                given.setSpec(manifest.required("/spec", DeviceClassSpec.class));
                additions.add(snapshot -> snapshot.classes.put(manifest.name(), ClassView.of(given)));
            } else if (!manifest.text("/kind").startsWith("ResourceClaim")) {
                skipped.add(manifest.text("/kind"));
            }
        }
        if (workloads.isEmpty()) {
            throw new CommandFailure("there is no pod, workload or GpuProfile to explain in " + String.join(", ", files)
                    + (skipped.isEmpty() ? "" : ", only " + String.join(", ", skipped)));
        }
        ClusterSnapshot snapshot = new ClusterReader(client)
                .everything(workloads.stream()
                        .map(Workload::namespace)
                        .filter(name -> !name.isEmpty())
                        .collect(toSet()));
        additions.forEach(addition -> addition.accept(snapshot));
        readImages(snapshot, workloads);
        Screen screen = Screen.of(command);
        for (int i = 0; i < workloads.size(); i++) {
            if (i > 0) {
                screen.line();
            }
            new ExplanationReport(screen, all)
                    .print(
                            workloads.get(i),
                            Explanation.of(workloads.get(i), snapshot),
                            blind(snapshot, workloads.get(i)));
        }
        if (!skipped.isEmpty()) {
            screen.line();
            screen.line(Tone.FAINT.of("Skipped: " + String.join(", ", skipped)));
        }
        NotSeen.print(screen, ReadScope.describe(unseen(snapshot, workloads)));
    }

    private void readImages(ClusterSnapshot snapshot, List<Workload> workloads) {
        if (inspect) {
            try (var bar = ProgressBar.of(command)) {
                new ImageReader(images.inspector(bar), snapshot).read(workloads);
            }
        }
    }

    /** A field that is misspelt would be dropped, and the profile would match more than its author means. */
    private static GpuProfile profileOf(Manifest manifest) {
        Set<String> known = Arrays.stream(ProfileSpec.class.getRecordComponents())
                .map(RecordComponent::getName)
                .collect(toSet());
        manifest.tree().path("spec").fieldNames().forEachRemaining(field -> {
            if (!known.contains(field)) {
                throw manifest.fault("the profile's spec has the unknown field " + field);
            }
        });
        GpuProfile profile = Resources.named(new GpuProfile(), manifest.name());
        profile.setSpec(manifest.optional("/spec", ProfileSpec.class).orElse(ProfileSpec.ANY));
        return profile;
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
