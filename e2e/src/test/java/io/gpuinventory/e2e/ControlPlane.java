package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.gpuinventory.admin.ExplainCommand;
import io.gpuinventory.admin.StatusCommand;
import io.gpuinventory.cluster.Kinds;
import io.gpuinventory.testing.Needs;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import picocli.CommandLine;

/** A real etcd, API server, controller manager and scheduler on loopback, fresh for each test class that does not share one. */
final class ControlPlane implements BeforeAllCallback, AfterAllCallback, AfterEachCallback {

    /**
     * For classes that change nothing but Nodes, pods, a RuntimeClass and our own objects, and read no audit log. Each
     * test process starts it once, with our CRDs, and empties it after each class.
     */
    static final ControlPlane SHARED = new ControlPlane();

    private final List<String> extraFlags;
    private final List<Daemon> components = new ArrayList<>();
    private final List<Daemon> products = new ArrayList<>();
    private final List<Daemon> kept = new ArrayList<>();

    private Path folder;
    private String etcdUrl;
    private List<String> apiServerFlags;

    private int logs;
    private boolean withControllers = true;
    private int leastMinorVersion;
    private String gates = "";
    private String moreControllers = "";

    Credentials credentials;
    AuditLog audit;
    Daemon apiServer;
    KubernetesClient client;

    ControlPlane(String... apiServerFlags) {
        extraFlags = List.of(apiServerFlags);
    }

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        if (this == SHARED && client != null) {
            return;
        }
        Stream.of("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")
                .forEach(Binaries::of);
        if (Binaries.kubernetesMinorVersion() < leastMinorVersion) {
            Needs.skip("Kubernetes 1." + leastMinorVersion + " or later");
        }
        Patience.set();
        folder = Path.of("target", "clusters", context.getRequiredTestClass().getSimpleName())
                .toAbsolutePath();
        Shell.run("rm", "-rf", folder).succeeded();
        Files.createDirectories(folder);
        credentials = new Credentials(folder, Ports.free());
        audit = new AuditLog(folder);
        startEtcd();
        startApiServer();
        client = new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubeconfig("admin").toFile()))
                .build();
        if (withControllers) {
            startControllers();
        }
        if (this == SHARED) {
            installCrds();
        }
    }

    ControlPlane withoutControllers() {
        withControllers = false;
        return this;
    }

    /** For every component, since a gate on the API server alone stores objects that the others ignore. */
    ControlPlane withGates(String... names) {
        gates = Arrays.stream(names).map(name -> "," + name + "=true").collect(joining());
        return withController("resourceclaim-controller");
    }

    ControlPlane withController(String name) {
        moreControllers += "," + name;
        return this;
    }

    ControlPlane fromVersion(int minor) {
        leastMinorVersion = minor;
        return this;
    }

    private void startControllers() {
        // Hand-made Nodes send no heartbeats, and must stay Ready all the same.
        component(
                "kube-controller-manager",
                "--kubeconfig",
                kubeconfig("admin"),
                "--secure-port=0",
                "--leader-elect=false",
                "--controllers=garbage-collector-controller,serviceaccount-controller,clusterrole-aggregation-controller,namespace-controller"
                        + moreControllers,
                featureGates());
        component(
                "kube-scheduler",
                "--kubeconfig",
                kubeconfig("admin"),
                "--secure-port=0",
                "--leader-elect=false",
                featureGates());
        await().until(() -> client.serviceAccounts()
                        .inNamespace("default")
                        .withName("default")
                        .get()
                != null);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        products.forEach(Daemon::close);
        products.clear();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        kept.forEach(Daemon::close);
        kept.clear();
        if (this == SHARED && client != null) {
            kubectl("delete", "pods,nodes,runtimeclasses,gpu-inventory", "--all", "--force");
            return;
        }
        Optional.ofNullable(client).ifPresent(KubernetesClient::close);
        components.forEach(Daemon::close);
        Optional.ofNullable(folder).ifPresent(used -> Shell.run("rm", "-rf", used.resolve("etcd")));
    }

    void installCrds() {
        kubectl("apply", "-f", "../crds");
        awaitCrds();
    }

    void awaitCrds() {
        await().until(() -> kubectl("api-resources", "--api-group=gpuinventory.io", "-o", "name")
                        .lines()
                        .count()
                == Kinds.ALL.size());
    }

    String kubectl(Object... arguments) {
        return tryKubectl("", arguments).succeeded();
    }

    Shell.Result tryKubectl(String input, Object... arguments) {
        return Shell.run(
                new ProcessBuilder(Shell.words(
                        Binaries.of("kubectl"),
                        "--kubeconfig",
                        kubeconfig("admin"),
                        "--cache-dir",
                        folder.resolve("cache"),
                        List.of(arguments))),
                input);
    }

    void apply(String manifests) {
        tryKubectl(manifests, "apply", "-f", "-").succeeded();
    }

    /** Starts the product's labeller or operator. It is killed at the end of the test. */
    Daemon start(String command, Object... flags) {
        return start(Product.command(command, "--kubeconfig", kubeconfig(command), "--http-port=0", List.of(flags)));
    }

    Daemon start(ProcessBuilder command) {
        products.add(new Daemon(command, folder.resolve("product-" + ++logs + ".log")));
        return products.get(products.size() - 1);
    }

    /** Lets it live to the end of the class. */
    void keep(Daemon product) {
        products.remove(product);
        kept.add(product);
    }

    /** Runs a command of the product to its end. */
    Shell.Result run(Object... arguments) {
        return Shell.run(Product.command(List.of(arguments), "--kubeconfig", kubeconfig("admin")), "");
    }

    void awaitApiServer() {
        // Each kubectl takes a tenth of a second of the processor, which the API server needs to start.
        await().pollInterval(Duration.ofMillis(700))
                .until(() -> tryKubectl("", "get", "--raw", "/readyz").exit() == 0);
    }

    /** Forgets all history, so that every watch must list again. */
    void compactEtcd() throws IOException {
        Path etcdctl = Binaries.of("etcdctl");
        String status = Shell.run(etcdctl, "--endpoints", etcdUrl, "endpoint", "status", "-w", "json")
                .succeeded();
        Shell.Result result = Shell.run(
                etcdctl,
                "--endpoints",
                etcdUrl,
                "compact",
                new ObjectMapper().readTree(status).at("/0/Status/header/revision"));
        assertThat(result.out() + result.err()).contains("compacted");
    }

    /** For one of the chart's service accounts. */
    String token(String account, String... flags) {
        return kubectl("create", "token", account, "-n", Chart.NAMESPACE, List.of(flags))
                .strip();
    }

    /** Starts the operator with no more rights than the chart gives it. */
    Daemon startChartsOperator(Object... flags) throws IOException {
        return start(
                "operator",
                "--kubeconfig",
                credentials.writeKubeconfig("account", token("gpu-inventory-operator")),
                List.of(flags));
    }

    /** Does for the chart's Deployment what a kubelet would: its arguments, token and namespace. Returns when it is Ready. */
    Daemon startDeployedOperator(String... flags) throws IOException {
        List<String> arguments = client.apps()
                .deployments()
                .inNamespace(Chart.NAMESPACE)
                .withName("gpu-inventory-operator")
                .get()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getArgs();
        Path account = credentials.writeKubeconfig("account", token("gpu-inventory-operator"));
        Files.writeString(
                account,
                Files.readString(account).replace("user: test}", "user: test, namespace: " + Chart.NAMESPACE + "}"));
        Daemon operator =
                start("operator", "--kubeconfig", account, arguments.subList(1, arguments.size()), List.of(flags));
        operator.awaitReady();
        return operator;
    }

    /** Runs a command in this process, which spares a JVM's start, unless the native binary is under test. */
    Shell.Result call(Path kubeconfig, String line) {
        List<String> words = new ArrayList<>(List.of(line.split(" ")));
        words.add("--kubeconfig=" + kubeconfig);
        if (Product.NATIVE) {
            return Shell.run(Product.command(words), "");
        }
        var out = new StringWriter();
        var err = new StringWriter();
        Object command = words.remove(0).equals("status") ? new StatusCommand() : new ExplainCommand();
        int exit = new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(words.toArray(String[]::new));
        return new Shell.Result(exit, out.toString(), err.toString());
    }

    /** As an administrator, with its paragraphs unwrapped. */
    String ask(String line) {
        return call(kubeconfig("admin"), line).succeeded().replaceAll("\n  (?![A-Z]\\w+[:,] |A pod asks| )", " ");
    }

    /** With the token that the labeller's pod on this node would have. */
    Path labellerKubeconfig(String node) throws IOException {
        client.resource(Nodes.pod(node, null, 0)
                        .editMetadata()
                        .withNamespace(Chart.NAMESPACE)
                        .endMetadata()
                        .editSpec()
                        .withNodeName(node)
                        .withServiceAccountName("gpu-inventory-labeller")
                        .endSpec()
                        .build())
                .create();
        return credentials.writeKubeconfig(
                node, token("gpu-inventory-labeller", "--bound-object-kind=Pod", "--bound-object-name=" + node));
    }

    Path kubeconfig(String user) {
        return credentials.kubeconfig(user);
    }

    private void startEtcd() throws IOException {
        etcdUrl = "http://127.0.0.1:" + Ports.free();
        String peer = "http://127.0.0.1:" + Ports.free();
        // Older etcd cannot report a watch's progress on request; this and WatchList=false make up for it.
        component(
                "etcd",
                "--data-dir",
                folder.resolve("etcd"),
                "--experimental-watch-progress-notify-interval=1s",
                "--listen-client-urls",
                etcdUrl,
                "--advertise-client-urls",
                etcdUrl,
                "--listen-peer-urls",
                peer,
                "--initial-advertise-peer-urls",
                peer,
                "--initial-cluster",
                "default=" + peer);
    }

    private void startApiServer() throws Exception {
        apiServerFlags = Shell.words(
                "--etcd-servers",
                etcdUrl,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port",
                credentials.port(),
                "--endpoint-reconciler-type=none",
                "--authorization-mode=Node,RBAC",
                "--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
                "--disable-admission-plugins=TaintNodesByCondition",
                "--allow-privileged",
                featureGates(),
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-cluster-ip-range=10.96.0.0/16",
                credentials.prepare(),
                audit.prepare(),
                extraFlags);
        restartApiServer();
    }

    /** With these flags after its usual ones. */
    void restartApiServer(String... flags) {
        Optional.ofNullable(apiServer).ifPresent(Daemon::close);
        apiServer = component("kube-apiserver", apiServerFlags, List.of(flags));
        awaitApiServer();
    }

    private String featureGates() {
        return "--feature-gates=WatchList=false" + gates;
    }

    private Daemon component(String program, Object... flags) {
        var command = new ProcessBuilder(Shell.words(Binaries.of(program), List.of(flags)));
        // Memory for speed: collecting garbage is much of a short-lived API server's work.
        command.environment().putAll(Map.of("GOGC", "400", "GOMEMLIMIT", "12GiB"));
        components.add(new Daemon(command, folder.resolve(program + ".log")));
        return components.get(components.size() - 1);
    }
}
